package dev.openrec.cli.stream;

import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.total;

import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.stream.metrics.StreamMetrics;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Prints a running stream's rate, lag and rejected records: as a terminal's status line, or else to the log. */
final class StreamProgressPrinter implements AutoCloseable {
    private static final int SECONDS_BETWEEN_LOG_LINES = 10;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final StreamMetrics metrics;
    private final ConsolePrinter console;
    private final int periodSeconds;
    private long previouslyRead;
    private String previousLine = "";

    StreamProgressPrinter(StreamMetrics metrics, ConsolePrinter console) {
        this.metrics = metrics;
        this.console = console;
        this.periodSeconds = console.errIsTerminal() ? 1 : SECONDS_BETWEEN_LOG_LINES;
        var unused = timer.scheduleAtFixedRate(this::print, periodSeconds, periodSeconds, TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void print() {
        long records = metrics.get(StreamMetrics.Counter.RECORDS);
        long read = records + metrics.get(StreamMetrics.Counter.HISTORY_LINES_READ);
        long rate = Math.round((read - previouslyRead) / (double) periodSeconds);
        String line = metrics.phase() + ": " + number(rate) + "/s, lag " + number(metrics.lag()) + ", read "
                + number(records) + ", rejected " + number(total(metrics.rejected()));
        if (console.errIsTerminal()) {
            console.showStatus(line);
        } else if (!line.equals(previousLine)) {
            console.note(line);
        }
        previouslyRead = read;
        previousLine = line;
    }
}
