// Matches the address that a program connected to against the server addresses that a test case lists in `servers`.

export const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '::1', '::', '0.0.0.0'];
const DEFAULT_PORTS = ['80', '443'];

export const ADDRESS_PATTERN = /^(?:\[([\da-f:]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i;

/** Every `host:port` that means the same server. An IPv6 host has no brackets, as in a socket's own address. */
export function equivalentAddresses(address: string): string[] {
  const [, inBrackets, name = '', port] = ADDRESS_PATTERN.exec(address.toLowerCase()) ?? [];
  const host = inBrackets ?? name;
  const hosts = LOOPBACK_HOSTS.includes(host) ? LOOPBACK_HOSTS : [host];
  return hosts.flatMap((each) => (port ? [port] : DEFAULT_PORTS).map((number) => `${each}:${number}`));
}

/** The one of `addresses` that means the same server as `address`. */
export const findAddress = (addresses: string[], address: string): string | undefined =>
  addresses.find((each) =>
    equivalentAddresses(each).some((spelling) => equivalentAddresses(address).includes(spelling)),
  );
