package dev.antiphon.providers.internal.http;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/// Requests that are all open at the same moment, because the server ends none before it has all.
final class Crowd {
  private final int size;
  private final CountDownLatch absent;
  private volatile boolean gathering;

  Crowd(int size) {
    this.size = size;
    absent = new CountDownLatch(size);
  }

  /// For the server: waits for all the others.
  void gather() {
    if (!gathering) {
      return;
    }
    absent.countDown();
    try {
      if (!absent.await(1, TimeUnit.MINUTES)) {
        throw new IllegalStateException(absent.getCount() + " requests never came");
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  <T> T gather(T answer) {
    gather();
    return answer;
  }

  /// Makes one request alone first, so that the crowd finds a connection open.
  <T> List<T> runWarm(Callable<T> request) throws Exception {
    request.call();
    return run(request);
  }

  /// Makes all the requests, and throws the first failure.
  <T> List<T> run(Callable<T> request) throws Exception {
    gathering = true;
    var threads = Executors.newVirtualThreadPerTaskExecutor();
    try {
      var ended = new ExecutorCompletionService<T>(threads);
      for (int i = 0; i < size; i++) {
        var _ = ended.submit(request);
      }
      var results = new ArrayList<T>();
      while (results.size() < size) {
        results.add(ended.take().get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }
}
