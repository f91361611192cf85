package io.github.inlay.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskContext;

/**
 * One run of the inlay command, which ends no later than the task or the JVM that started it.
 *
 * <p>The arguments go through standard input: a JVM in the C locale would turn other than ASCII
 * into question marks, and a long filter would not fit on a command line. The pipe then stays open,
 * and the child stops when it closes.
 */
final class Child implements AutoCloseable {
  /** A failure that the command itself reported. A retry would meet it again, unlike a death. */
  static final class Refusal extends IOException {
    Refusal(String message) {
      super(message);
    }
  }

  private static final int ERROR = 1;
  private static final int FINDINGS = 3;
  private static final int MAX_MESSAGE_BYTES = 16 << 10;
  private static final int POLL_MILLISECONDS = 100;
  private static final int GRACE_SECONDS = 2;

  private final Process process;
  private final TaskContext task = TaskContext.get(); // null on the driver
  private final CompletableFuture<String> message = new CompletableFuture<>();

  Child(String program, List<String> arguments) throws IOException {
    try {
      process = new ProcessBuilder(program, "spark", "run").start();
    } catch (IOException e) {
      throw new IOException(
          "cannot run " + program + ": ship it with --files, or set spark.inlay.binary", e);
    }
    background("inlay-stderr", this::collectMessage);
    if (task != null) {
      background("inlay-watch", this::watchTask);
    }
    try {
      process.getOutputStream().write(Inlay.JSON.writeValueAsBytes(arguments));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw explain(e);
    }
  }

  InputStream output() {
    return process.getInputStream();
  }

  /** Waits for the child, whose output has ended, and fails if it did. */
  void finish() throws IOException {
    int status;
    try {
      status = process.waitFor();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for inlay");
    }
    if (task != null) {
      task.killTaskIfInterrupted();
    }
    if (status == ERROR) {
      throw new Refusal(message.join());
    } else if (status != 0 && status != FINDINGS) {
      throw new IOException(("inlay ended with status " + status + " " + message.join()).strip());
    }
  }

  /** Returns the child's own failure if it has one, since a broken stream is only its symptom. */
  IOException explain(IOException symptom) {
    try {
      if (exitsInTime()) {
        finish();
      }
      return symptom;
    } catch (IOException cause) {
      return cause;
    } finally {
      close();
    }
  }

  /** Asks the child to stop, so that it removes its temporary files, and then insists. */
  @Override
  public void close() {
    process.destroy();
    if (!exitsInTime()) {
      process.destroyForcibly();
    }
  }

  private boolean exitsInTime() {
    try {
      return process.waitFor(GRACE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** A task that is blocked on a pipe never sees that it was killed, so this thread looks for it. */
  private void watchTask() {
    try {
      while (!process.waitFor(POLL_MILLISECONDS, TimeUnit.MILLISECONDS)) {
        if (task.isInterrupted() || task.isCompleted()) {
          close();
        }
      }
    } catch (InterruptedException e) {
      close();
    }
  }

  private void collectMessage() {
    try (InputStream errors = process.getErrorStream()) {
      message.complete(new String(errors.readNBytes(MAX_MESSAGE_BYTES), StandardCharsets.UTF_8).strip());
      errors.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      message.complete("(its message was lost: " + e.getMessage() + ")");
    }
  }

  private static void background(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
  }
}
