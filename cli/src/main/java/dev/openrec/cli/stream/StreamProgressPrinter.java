package dev.openrec.cli.stream;

import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A running stream's rate, lag and rejected records: in place on a terminal, and otherwise as a line now and then. */
public final class StreamProgressPrinter implements AutoCloseable {
    private static final int SECONDS_BETWEEN_LINES = 10;

    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final StreamMetrics metrics;
    private final int seconds;
    private long readBefore;
    private String shown = "";

    public StreamProgressPrinter(StreamMetrics metrics, ConsolePrinter console, boolean terminal) {
        this.metrics = metrics;
        this.seconds = terminal ? 1 : SECONDS_BETWEEN_LINES;
        var unused = ticker.scheduleAtFixedRate(
                () -> {
                    String line = next();
                    if (terminal) {
                        console.status(line);
                    } else if (!line.equals(shown)) {
                        console.note(line);
                    }
                    shown = line;
                },
                seconds,
                seconds,
                TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        ticker.shutdownNow();
    }

    private String next() {
        long records = metrics.get(Counter.RECORDS);
        long read = records + metrics.get(Counter.HISTORY_LINES_READ);
        long rate = Math.round((read - readBefore) / (double) seconds);
        readBefore = read;
        return metrics.phase() + ": " + TextFormats.number(rate) + "/s, lag " + TextFormats.number(metrics.lag())
                + ", read " + TextFormats.number(records) + ", rejected "
                + TextFormats.number(TextFormats.total(metrics.rejected()));
    }
}
