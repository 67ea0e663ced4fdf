/**
 * @typedef {"microphone_refused" | "microphone_unavailable" | "insecure_context" | "invalid_api_key"
 *   | "origin_not_allowed" | "server_full" | "unreachable" | "call_failed" | "call_ended"
 *   | "bad_file"} ErrorCode
 *
 * @typedef {object} Status
 * @property {string} pipeline
 * @property {{stage: string, provider: string, model: string}[]} stages
 * @property {boolean} full
 */

/** The server that this module came from. */
export const OWN_SERVER = new URL("..", import.meta.url).href;

const TIMEOUT_MS = 5000;

/** A failure with a stable `code`, and a message for people. */
export class CallError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   * @param {number} [status] with `server_full`: 429 for the token's limit, 503 for the server's
   */
  constructor(code, message, status) {
    super(message);
    this.name = "CallError";
    this.code = code;
    this.status = status;
  }
}

/**
 * @param {string} server an http or https URL, with any path that a proxy adds
 * @param {string} path
 */
export function route(server, path) {
  return new URL(path, new URL(server.replace(/\/*$/, "/"), location.href));
}

/** @param {string} token */
export function checkToken(token) {
  if (/[^!-~]/.test(token)) {
    throw new CallError("invalid_api_key", "A token is printable ASCII, with no spaces.");
  }
}

/**
 * Asks a server what it runs, and whether it would take a call.
 *
 * @param {{server?: string, token?: string}} [options]
 * @returns {Promise<Status>}
 * @throws {CallError}
 */
export async function serverStatus({ server = OWN_SERVER, token = "" } = {}) {
  checkToken(token);
  const url = route(server, "v1/status");
  const answer = await fetch(url, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  const body = await answer?.json().catch(() => null);
  if (answer?.status === 401 || body?.error?.code === "invalid_api_key") {
    const message = token ? "The server refused this token." : "This server needs a token.";
    throw new CallError("invalid_api_key", message);
  }
  if (answer?.status === 403) {
    const message = body?.error?.message ?? "The server does not admit this page.";
    throw new CallError("origin_not_allowed", message);
  }
  if (!answer?.ok || !body) {
    throw new CallError("unreachable", `The server at ${url.host} does not answer.`);
  }
  return body;
}
