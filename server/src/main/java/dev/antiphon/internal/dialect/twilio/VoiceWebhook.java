package dev.antiphon.internal.dialect.twilio;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.internal.transport.Bodies;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import io.helidon.http.Status;
import io.helidon.webserver.http.Handler;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/// Serves `POST /twilio/voice`: tells Twilio to stream a call here.
public final class VoiceWebhook implements Handler {
  public static final String PATH = "/twilio/voice";

  private static final String METADATA_PREFIX = "metadata.";

  private final TwilioAccess access;
  private final BooleanSupplier hasRoom;
  private final RefusalLog log = new RefusalLog(PATH);

  public VoiceWebhook(TwilioAccess access, BooleanSupplier hasRoom) {
    this.access = access;
    this.hasRoom = hasRoom;
  }

  @Override
  public void handle(ServerRequest request, ServerResponse response) throws IOException, Refusal {
    Handshake head = Handshake.of(request);
    String rawQuery = request.prologue().query().rawValue();
    try {
      Form form = Form.parse(new String(Bodies.read(request), UTF_8));
      try {
        access.checkWebhook(head, rawQuery, form);
      } catch (BadRequest forbidden) {
        refuse(request, response.status(Status.FORBIDDEN_403), forbidden);
        return;
      }
      var caller =
          new CallerInfo(
              form.value("CallSid"), form.value("From"), form.value("To"), extras(rawQuery));
      String url = access.streamUrl(head, request.isSecure());
      String twiml = hasRoom.getAsBoolean() ? connect(url, caller.checked()) : busy();
      response.header("Content-Type", "text/xml; charset=utf-8").send(twiml.getBytes(UTF_8));
    } catch (BadRequest bad) {
      refuse(request, response.status(Status.BAD_REQUEST_400), bad);
    }
  }

  private String connect(String streamUrl, CallerInfo caller) throws BadRequest {
    Map<String, String> parameters = caller.parameters();
    parameters.put(CallerInfo.TOKEN, access.tokenFor(caller));
    return Twiml.connect(streamUrl, parameters);
  }

  private String busy() {
    log.refused(RefusalLog.FULL);
    return Twiml.BUSY;
  }

  private static Map<String, String> extras(String rawQuery) throws BadRequest {
    Form query = Form.parse(rawQuery);
    var extras = new LinkedHashMap<String, String>();
    for (String name : query.fields().keySet()) {
      if (name.startsWith(METADATA_PREFIX)) {
        extras.put(name.substring(METADATA_PREFIX.length()), query.value(name));
      }
    }
    return extras;
  }

  private void refuse(ServerRequest request, ServerResponse response, BadRequest why) {
    log.refused(why.reason);
    Bodies.sendText(request, response.header("X-Content-Type-Options", "nosniff"), why.answer);
  }
}
