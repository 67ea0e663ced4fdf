package dev.antiphon.providers.testing.doubao;

/// An error as the vendor words it.
///
/// @param status the HTTP status, where the error ends an upgrade or a TTS request
public record Refusal(int status, int code, String text) {
  public static final Refusal BAD_KEY = new Refusal(401, 45000010, "Invalid X-Api-Key");
  public static final Refusal BAD_TOKEN =
      new Refusal(401, 45000010, "load grant: requested grant not found");
  public static final Refusal NOT_GRANTED =
      new Refusal(403, 45000030, "requested resource not granted");
  public static final Refusal RATE_LIMIT =
      new Refusal(429, 45000292, "quota exceeded for types: concurrency");
  public static final Refusal TOO_MANY_STARTS =
      new Refusal(429, 45000292, "quota exceeded for types: qpm");
  public static final Refusal BUSY = new Refusal(503, 55000031, "server busy");
  public static final Refusal WRONG_RESOURCE =
      new Refusal(200, 55000000, "resource ID is mismatched with speaker related resource");
  public static final Refusal INVALID_SPEAKER =
      new Refusal(400, 55000001, "sami error: ClientError:InvalidSpeaker");
  public static final Refusal EMPTY_AUDIO = new Refusal(400, 45000002, "empty audio");
  public static final Refusal PACKET_TIMEOUT =
      new Refusal(400, 45000081, "waiting next packet timeout, session has ended");
  public static final Refusal DIALOGUE_NO_AUDIO =
      new Refusal(500, 55000001, "sami error: codes=52000042, desc=DialogAudioIdleTimeoutError");
  public static final Refusal DUPLEX_NO_AUDIO =
      new Refusal(
          500, 55000000, "sami error: codes=52000033, desc=AudioServerNoAudioInputTooLongError");
}
