// A test case may script any host besides the model's, such as api.github.com.

export interface ServiceRequest {
  method: string;
  host: string;
  /** The path, including its query string. */
  path: string;
  /** The headers, with their names in lower case. */
  headers: Record<string, string>;
  body: string;
}

/** The default is 200 with no body. */
export interface ServiceReply {
  status?: number;
  headers?: Record<string, string>;
  body?: string;
}

/** Maps a host, with or without a port, to its handler. `earlier` has that host's previous requests in this run. */
export type Services = Record<string, (request: ServiceRequest, earlier: ServiceRequest[]) => ServiceReply>;
