package dev.antiphon.turn.internal.core;

/// The two kinds of recogniser. Every timeline runs with both unless it says otherwise.
enum Recogniser {
  STREAMING,
  BATCH;

  void plays(String timeline) {
    new Timeline(this, timeline).check();
  }
}
