/// Smart Turn, which judges from its sound whether a pause ends a turn. Read [SmartTurn] first.
///
/// The model is quantised to 8 bits throughout. This code rounds wherever its ONNX graph does, and
/// a quantised value is held as an `int` with the zero point taken off.
@NullMarked
package dev.antiphon.providers.internal.acoustic;

import org.jspecify.annotations.NullMarked;
