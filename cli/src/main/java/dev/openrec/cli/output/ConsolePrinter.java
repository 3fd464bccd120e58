package dev.openrec.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.core.ProgressListener;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Results go to standard output; progress and errors go to standard error. Control characters in users' text are shown
 * as escapes, so that no id can drive the terminal.
 */
public final class ConsolePrinter implements ProgressListener {
    private static final int BAR_WIDTH = 24;
    private static final int STEP_WIDTH = 44;
    private static final String ERASE_LINE = "\r\u001b[K";
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\u2028-\\u202e\\u2066-\\u2069]");

    private final OutputStream out;
    private final PrintWriter err;
    private final boolean terminal;
    private boolean barShowing;

    public ConsolePrinter(OutputStream out, OutputStream err, boolean terminal) {
        this.out = out;
        this.err = new PrintWriter(err, true, UTF_8);
        this.terminal = terminal;
    }

    public void print(CommandOutput result, boolean asJson) throws IOException {
        if (asJson) {
            printJson(new ObjectMapper().writeValueAsString(result.json()));
        } else {
            print(result.lines());
        }
    }

    public void print(List<String> lines) throws IOException {
        printRaw(lines.stream().map(line -> printable(line) + "\n").collect(Collectors.joining()));
    }

    /** On one line. The escapes for control characters are JSON's own, so the value is unchanged. */
    public void printJson(String json) throws IOException {
        printRaw(printable(json.replaceAll("[\\t\\r\\n]", " ")) + "\n");
    }

    public void printRaw(String text) throws IOException {
        eraseBar();
        out.write(text.getBytes(UTF_8));
    }

    /** Standard output, for users' own bytes. They pass unchanged, except to a terminal. */
    public OutputStream verbatim(boolean outIsTerminal) {
        eraseBar();
        return !outIsTerminal
                ? new BufferedOutputStream(out)
                : new ByteArrayOutputStream() {
                    @Override
                    public void flush() throws IOException {
                        print(toString(UTF_8).lines().toList());
                        reset();
                    }
                };
    }

    public void error(String message, List<String> details) {
        note("openrec: " + message);
        details.forEach(detail -> note("  " + detail));
    }

    public void trace(Throwable failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        trace.toString().lines().forEach(line -> note(line.replace("\t", "    ")));
    }

    @Override
    public synchronized void note(String message) {
        eraseBar();
        err.println(printable(message));
    }

    @Override
    public synchronized void advance(String step, long done, long total) {
        if (!terminal) {
            return;
        }
        String label = printable(step);
        err.print(ERASE_LINE + label.substring(0, Math.min(label.length(), STEP_WIDTH)));
        if (total > 0) {
            int filled = (int) (BAR_WIDTH * Math.min(done, total) / total);
            err.print(" [" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] "
                    + 100 * Math.min(done, total) / total + "%");
        }
        err.flush();
        barShowing = true;
    }

    /** Shows a line in place of the last one. Only for a terminal. */
    public synchronized void status(String line) {
        err.print(ERASE_LINE + printable(line));
        err.flush();
        barShowing = true;
    }

    private synchronized void eraseBar() {
        if (barShowing) {
            err.print(ERASE_LINE);
            err.flush();
            barShowing = false;
        }
    }

    private static String printable(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(match ->
                        "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0)));
    }
}
