// Serves the marking page on loopback. Every path starts with a random token, which only the printed address has.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { timingSafeEqual } from 'hono/utils/buffer';
import * as z from 'zod';
import { InputError } from '../../base/errors.ts';
import { LIMITS, MB } from '../../base/limits.ts';
import { renderDocument } from '../../report/html/document.tsx';
import { pageScript } from '../../report/html/scripts.ts';
import { pageJson } from '../pages/page-data.ts';
import { FIX_REQUEST, MARKS_REQUEST, UNDO_REQUEST } from './protocol.ts';
import type { MarkingSession } from './session.ts';

const markingScript = pageScript('page/marking-script', import.meta.url);

async function bodyOf<Body>({ req }: Context, schema: z.ZodType<Body>): Promise<Body> {
  const { data, error } = schema.safeParse(await req.json().catch(() => undefined));
  if (error) throw new HTTPException(400, { message: z.prettifyError(error) });
  return data;
}

const reply = (context: Context, data: object): Response =>
  context.body(pageJson(data), 200, { 'Content-Type': 'application/json' });

function routes(session: MarkingSession, title: string): Hono {
  return (
    new Hono()
      .get('/class.html', async (context) => {
        const styles = ['evidence', 'class', 'marking'];
        return context.html(
          renderDocument({ title, styles, body: null, script: await markingScript(), isServed: true }),
        );
      })
      .get('/state', async (context) => {
        const state = await session.state();
        return context.req.query('revision') === String(state.revision)
          ? context.body(null, 204)
          : reply(context, state);
      })
      // The requests below are carried out one at a time.
      .use((_context, next) => session.inTurn(next))
      .get('/students/:name/report.html', async (context) => {
        const report = await session.reportOf(`students/${context.req.param('name')}`);
        return report ? context.html(report) : context.notFound();
      })
      .get('/files/:name', async (context) => {
        const bytes = await session.download(context.req.param('name'));
        const headers = { 'Content-Type': 'application/octet-stream', 'Content-Disposition': 'attachment' };
        return bytes ? context.body(new Uint8Array(bytes), 200, headers) : context.notFound();
      })
      // A file that is edited and sent back must be exactly as it was, so its control characters are not escaped.
      .get('/work', async (context) => context.json(await session.workOf(context.req.query('folder') ?? '')))
      .post('/preview', async (context) => {
        const { version, edits } = await bodyOf(context, MARKS_REQUEST);
        return reply(context, await session.preview(version, edits));
      })
      .post('/marks', async (context) => {
        const { version, edits } = await bodyOf(context, MARKS_REQUEST);
        return reply(context, await session.saveMarks(version, edits));
      })
      .post('/fix', async (context) => {
        const { version, folder, fix } = await bodyOf(context, FIX_REQUEST);
        return reply(context, await session.saveFix(version, folder, fix));
      })
      .post('/undo', async (context) => reply(context, await session.undo((await bodyOf(context, UNDO_REQUEST)).undo)))
      .post('/retry', async (context) => reply(context, await session.retry()))
      .post('/write', async (context) => reply(context, await session.writeOutput()))
  );
}

export async function serveMarkingPage(
  session: MarkingSession,
  title: string,
): Promise<{ url: string; close(): void }> {
  // A link to a report lists the learners before and after it, which may be the whole class.
  const server = createServer({ maxHeaderSize: MB }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const [origin, token] = [`http://${host}`, randomBytes(24).toString('hex')];

  const app = new Hono()
    .use(secureHeaders({ strictTransportSecurity: false, contentSecurityPolicy: { frameAncestors: ["'none'"] } }))
    .use(async ({ req, header, text }, next) => {
      header('Cache-Control', 'no-store');
      const isOwnPage = req.header('Host') === host && (req.header('Origin') ?? origin) === origin;
      const hasToken = await timingSafeEqual(req.path.split('/')[1] ?? '', token);
      return isOwnPage && hasToken ? next() : text('Open the address that toolgrade mark printed.', 403);
    })
    .use(bodyLimit({ maxSize: LIMITS.unpackedBytes }))
    .route(`/${token}`, routes(session, title))
    .onError((error, context) => {
      if (error instanceof HTTPException) return error.getResponse();
      return context.text(error.message, error instanceof InputError ? 409 : 500);
    });
  // The mock model shares this process, and needs Node's own Request and Response.
  server.on('request', getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  return { url: `${origin}/${token}/class.html`, close: () => server.close().closeAllConnections() };
}
