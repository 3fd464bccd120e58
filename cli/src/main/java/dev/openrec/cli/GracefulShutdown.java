package dev.openrec.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Lets a command finish its work on SIGTERM or Ctrl-C, and exit with its own status rather than the signal's. */
final class GracefulShutdown {
    private static final long PATIENCE_SECONDS = 60;

    private final CompletableFuture<Integer> status = new CompletableFuture<>();

    void callFirst(Runnable stop) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!status.isDone()) {
                stop.run();
                Runtime.getRuntime()
                        .halt(status.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                                .exceptionally(GracefulShutdown::giveUp)
                                .join());
            }
        }));
    }

    void finished(int exitStatus) {
        status.complete(exitStatus);
    }

    private static int giveUp(Throwable timeout) {
        System.err.println("openrec: stopped without a checkpoint, since a store does not answer. Nothing is lost.");
        return OpenrecCommand.FAILED;
    }
}
