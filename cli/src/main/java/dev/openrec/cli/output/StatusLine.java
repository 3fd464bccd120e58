package dev.openrec.cli.output;

import dev.openrec.stream.run.Vitals;
import dev.openrec.stream.run.Vitals.Count;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A running stream's rate, lag and rejected records: in place on a terminal, and otherwise as a line now and then. */
public final class StatusLine implements AutoCloseable {
    private static final int SECONDS_BETWEEN_LINES = 10;

    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final Vitals vitals;
    private final int seconds;
    private long readBefore;
    private String shown = "";

    public StatusLine(Vitals vitals, Console console, boolean terminal) {
        this.vitals = vitals;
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
        long records = vitals.get(Count.RECORDS);
        long read = records + vitals.get(Count.HISTORY_LINES_READ);
        long rate = Math.round((read - readBefore) / (double) seconds);
        readBefore = read;
        return vitals.phase() + ": " + Words.number(rate) + "/s, lag " + Words.number(vitals.lag()) + ", read "
                + Words.number(records) + ", rejected " + Words.number(Words.total(vitals.rejected()));
    }
}
