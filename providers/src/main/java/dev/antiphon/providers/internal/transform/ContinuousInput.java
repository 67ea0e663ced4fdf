package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.internal.codec.BadAudioException;
import java.util.function.Consumer;

/// The input of a conversation whose provider divides the turns. Its boundaries are local: they
/// start and flush codecs and name segments, and nothing about them goes up.
///
/// Audio that cannot be decoded is reported once a route. A bad Opus packet costs only itself, and
/// a damaged file the rest of its route.
public final class ContinuousInput implements AudioUploader.Listener {
  private final InputRoute route = new InputRoute();
  private final Publisher publisher;
  private final Consumer<byte[]> provider;
  private final Runnable routeOpened;
  private final AudioUploader uploader;
  private boolean bareOpus;
  private boolean damaged;

  public ContinuousInput(EventLoop loop, Consumer<byte[]> provider, Runnable routeOpened) {
    this.publisher = loop.publisher();
    this.provider = provider;
    this.routeOpened = routeOpened;
    uploader = AudioUploader.opus(loop, this);
  }

  public AudioUploader uploader() {
    return uploader;
  }

  /// Whether [#accept] has any use for the chunk.
  public boolean wants(Chunk chunk) {
    return InputRoute.isSpeech(chunk) || route.opens(chunk) || route.endsAudio(chunk);
  }

  /// As [Transform#accept].
  public boolean accept(Chunk chunk) {
    if (uploader.isIdle() && route.opens(chunk)) {
      endRoute();
    }
    if (!uploader.isIdle()) {
      return false;
    }
    if (route.opens(chunk)) {
      openRoute(chunk);
    }
    if (chunk.part() instanceof Chunk.Audio audio && route.isOpen() && route.owns(chunk)) {
      route.checkFormat(audio.format());
      bareOpus = audio.format().encoding() == AudioFormat.Encoding.OPUS;
      if (bareOpus || !damaged) {
        uploader.write(audio);
      }
    }
    if (route.endsAudio(chunk)) {
      endRoute();
    }
    return true;
  }

  /// Sends the rest of the open route, if there is one.
  public void endRoute() {
    if (route.isOpen()) {
      route.end();
      uploader.end(() -> {});
    }
  }

  private void openRoute(Chunk chunk) {
    if (!route.owns(chunk)) {
      publisher.restartSegments(chunk.streamId());
    }
    route.open(chunk);
    damaged = false;
    uploader.begin();
    routeOpened.run();
  }

  @Override
  public void send(byte[] packet) {
    provider.accept(packet);
  }

  @Override
  public void badAudio(BadAudioException cause) {
    if (!damaged) {
      damaged = true;
      publisher.refuseInput(route.id(), cause.failure());
    }
  }
}
