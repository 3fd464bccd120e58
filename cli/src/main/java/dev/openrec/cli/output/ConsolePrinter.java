package dev.openrec.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.apache.commons.io.output.ProxyOutputStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * Prints results on standard output, and progress and errors on standard error. Control characters are printed as
 * escapes, so that text from users' data can neither drive the terminal nor forge a line.
 */
public final class ConsolePrinter implements ProgressListener, AutoCloseable {
    private static final int BAR_WIDTH = 24;
    private static final int STEP_WIDTH = 44;
    private static final String ERASE_LINE = "\r\u001b[K";

    private final StandardOutput out;
    private final OutputStream errBytes;
    private final PrintWriter err;
    private final boolean errIsTerminal;

    private boolean statusShowing;
    private String lastError = "";
    private @Nullable StandardErrorLog log;

    public ConsolePrinter(OutputStream out, OutputStream err, boolean errIsTerminal) {
        this.out = new StandardOutput(out);
        this.errBytes = err;
        this.err = new PrintWriter(err, true, UTF_8);
        this.errIsTerminal = errIsTerminal;
    }

    /** Sends all later notes, warnings and errors to a log, which puts a time and a level on each line. */
    public synchronized void startLog(LogFormat format) {
        log = new StandardErrorLog(format, errBytes);
    }

    public boolean errIsTerminal() {
        return errIsTerminal;
    }

    /** Returns standard output, for data that must pass unchanged. */
    public OutputStream out() {
        return out;
    }

    /** Returns a standard output that escapes control characters. It prints only when it is flushed. */
    public OutputStream escapingOut() {
        return new ByteArrayOutputStream() {
            @Override
            public void flush() throws IOException {
                printLines(toString(UTF_8).lines().toList());
                reset();
            }
        };
    }

    /** Returns whether a write failed because standard output's reader has closed the pipe, as {@code head} does. */
    public boolean isOutClosedByReader() {
        return out.closedByReader;
    }

    public void printLines(List<String> lines) throws IOException {
        eraseStatus();
        out.write(lines.stream()
                .map(line -> Strings.escapeControls(line) + "\n")
                .collect(joining())
                .getBytes(UTF_8));
    }

    /** Prints a {@link CommandResultPrinter#json()} on one line. The escapes are valid JSON, so no value changes. */
    public void printJson(Object value) throws IOException {
        String json = value instanceof byte[] stored ? new String(stored, UTF_8) : toJson(value);
        printLines(List.of(json.replaceAll("[\\t\\r\\n]", " ")));
    }

    @Override
    public void note(String message) {
        report(Level.INFO, message);
    }

    @Override
    public void warn(String message) {
        report(Level.WARN, message);
    }

    public void error(String message) {
        error(message, List.of());
    }

    public synchronized void error(String message, List<String> details) {
        report(Level.ERROR, log == null ? "openrec: " + message : message);
        details.forEach(detail -> report(Level.ERROR, "  " + detail));
        lastError = Strings.escapeControls(message)
                + details.stream()
                        .map(detail -> "\n  " + Strings.escapeControls(detail))
                        .collect(joining());
    }

    public synchronized String lastError() {
        return lastError;
    }

    public void printStackTrace(Throwable failure) {
        ExceptionUtils.getStackTrace(failure).lines().forEach(line -> report(Level.ERROR, line.replace("\t", "    ")));
    }

    @Override
    public void advance(String step, long done, long total) {
        if (!errIsTerminal) {
            return;
        }
        String status = StringUtils.left(Strings.escapeControls(step), STEP_WIDTH);
        if (total > 0) {
            int filled = (int) (BAR_WIDTH * Math.min(done, total) / total);
            long percent = 100 * Math.min(done, total) / total;
            status += " [" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " + percent + "%";
        }
        showStatus(status);
    }

    /** Replaces the terminal's status line. Call this only if standard error is a terminal. */
    public synchronized void showStatus(String line) {
        err.print(ERASE_LINE + Strings.escapeControls(line));
        err.flush();
        statusShowing = true;
    }

    @Override
    public synchronized void close() {
        if (log != null) {
            log.close();
        }
    }

    private synchronized void report(Level level, String message) {
        eraseStatus();
        if (log == null) {
            err.println(Strings.escapeControls(message));
        } else {
            log.write(level, Strings.escapeControls(message));
        }
    }

    private synchronized void eraseStatus() {
        if (statusShowing) {
            showStatus("");
            statusShowing = false;
        }
    }

    private static String toJson(Object value) throws IOException {
        SimpleModule asStrings = new SimpleModule();
        List.of(Instant.class, LocalDate.class, FileLocation.class)
                .forEach(type -> asStrings.addSerializer(type, ToStringSerializer.instance));
        return new ObjectMapper()
                .registerModule(asStrings)
                .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
                .writeValueAsString(value);
    }

    /** Remembers a broken pipe on standard output, which is not a failure, unlike a broken pipe to a server. */
    private static final class StandardOutput extends ProxyOutputStream {
        private boolean closedByReader;

        StandardOutput(OutputStream target) {
            super(target);
        }

        @Override
        protected void handleIOException(IOException e) throws IOException {
            closedByReader = "Broken pipe".equals(e.getMessage());
            throw e;
        }

        /** Standard output belongs to the process, so a writer that closes its stream must not close this one. */
        @Override
        public void close() {}
    }
}
