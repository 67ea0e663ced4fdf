/// The xiaozhi ESP32 firmware's protocol, translated to and from a call.
///
/// A device asks [Bootstrap] where to connect, and [XiaozhiEndpoint] admits it; [DeviceAccess]
/// guards both. [DeviceReceiver] runs on the socket's reader, and [DeviceSender] on the call's
/// writer.
@NullMarked
package dev.antiphon.internal.dialect.xiaozhi;

import org.jspecify.annotations.NullMarked;
