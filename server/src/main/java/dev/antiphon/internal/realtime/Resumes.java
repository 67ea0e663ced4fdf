package dev.antiphon.internal.realtime;

/// Lets an `antiphon.v1` call go on over a new connection.
public final class Resumes {
  public static final Resumes NONE = new Resumes();
}
