/// Scores turn classifiers on a file of labelled cases. Read [ScoreRun] first.
@NullMarked
package dev.antiphon.internal.cli.score;

import org.jspecify.annotations.NullMarked;
