package dev.openrec.cli.command;

import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Everything that a command takes from the process that runs it, so that tests can replace it.
 *
 * @param launcher how the user started openrec, such as {@code ./openrec}; suggested commands begin with it
 * @param onTerminate registers an action for SIGTERM and Ctrl-C; the process then waits for the command to return
 */
public record CliProcessEnvironment(
        InputStream in,
        OutputStream out,
        OutputStream err,
        Map<String, String> environment,
        Clock clock,
        boolean errIsTerminal,
        boolean outIsTerminal,
        String launcher,
        Consumer<Runnable> onTerminate) {}
