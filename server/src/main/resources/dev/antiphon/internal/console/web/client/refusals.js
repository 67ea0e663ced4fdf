// Why a socket did not open. Under `?refusal=close`, its close code is 4000 plus the HTTP status.
import { CallError, serverStatus } from "./status.js";

const NOT_RESUMABLE = [4400, 4401, 4403, 4404, 4410];

/** @param {CloseEvent} refusal */
export function isFinal({ code }) {
  return NOT_RESUMABLE.includes(code);
}

/**
 * @param {CloseEvent} refusal
 * @returns {CallError}
 */
export function explainResume({ code, reason }) {
  if (reason === "rate_limit_exceeded") {
    return new CallError("server_full", "This token already has all the calls that it may.", 429);
  }
  return code > 4000
    ? new CallError("unreachable", `The server cannot resume the call yet (${reason}).`)
    : new CallError("unreachable", "The server does not answer, or has no room.");
}

/**
 * @param {CloseEvent} refusal
 * @param {{server: string, token: string}} address
 * @returns {Promise<CallError>}
 * @throws {CallError} if the status route refuses too
 */
export async function explainNewCall(refusal, address) {
  if (refusal.reason === "rate_limit_exceeded") return explainResume(refusal);
  if ((await serverStatus(address)).full) {
    return new CallError("server_full", "The server is not taking more calls.", 503);
  }
  return refusal.code > 4000
    ? new CallError("call_failed", `The server refused the call (${refusal.reason}).`)
    : new CallError("unreachable", "The server answers, but its WebSocket did not open.");
}
