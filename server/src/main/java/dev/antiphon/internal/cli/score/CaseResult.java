package dev.antiphon.internal.cli.score;

import org.jspecify.annotations.Nullable;

/// A classifier's answer to one case.
///
/// @param subject the case
/// @param predicted the label concluded; `uncertain` after a failure
/// @param source which rule or model judged
/// @param nanos how long that took
/// @param error why the classifier failed, if it did
record CaseResult(
    Case subject, String predicted, String source, long nanos, @Nullable String error) {

  boolean isRight() {
    return error == null && predicted.equals(subject.label());
  }
}
