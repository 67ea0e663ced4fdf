package dev.antiphon.internal.assembly;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A signal that goes to a handler of ours for now.
///
/// The JDK exports `sun.misc.Signal` because it has no other way to do this. It is reached by
/// reflection, since naming it draws a compiler warning that nothing can suppress.
final class TakenSignal {
  private static final System.Logger LOG = System.getLogger(TakenSignal.class.getName());

  private final Object signal;
  private final Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
  private final Method handle;
  private final Method raise;
  private @Nullable Object former;

  private TakenSignal(String name) throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Signal");
    signal = type.getConstructor(String.class).newInstance(name);
    handle = type.getMethod("handle", type, handlerType);
    raise = type.getMethod("raise", type);
  }

  /// Runs `handler` on a new thread at each signal. Empty if the JVM keeps it, as under `-Xrs`.
  static Optional<TakenSignal> take(String name, Consumer<TakenSignal> handler) {
    try {
      var taken = new TakenSignal(name);
      taken.sendTo(() -> handler.accept(taken));
      return Optional.of(taken);
    } catch (ReflectiveOperationException e) {
      LOG.log(System.Logger.Level.WARNING, "SIG" + name + " will not wait for calls", e);
      return Optional.empty();
    }
  }

  private void sendTo(Runnable action) throws ReflectiveOperationException {
    MethodHandle run =
        MethodHandles.publicLookup()
            .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
            .bindTo(action);
    Object handler =
        MethodHandleProxies.asInterfaceInstance(
            handlerType, MethodHandles.dropArguments(run, 0, signal.getClass()));
    former = handle.invoke(null, signal, handler);
  }

  void giveBack() {
    call(handle, signal, former);
  }

  /// Sends the signal again, to whoever handles it now.
  void raise() {
    call(raise, signal);
  }

  private static void call(Method method, @Nullable Object... arguments) {
    try {
      method.invoke(null, arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
