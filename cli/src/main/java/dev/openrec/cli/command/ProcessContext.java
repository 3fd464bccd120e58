package dev.openrec.cli.command;

import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.util.Map;
import java.util.function.Consumer;

/**
 * All that a command takes from its process.
 *
 * @param terminal whether standard error is a terminal
 * @param command how the user started openrec, for suggesting the next command
 * @param onTerminate takes what to do on SIGTERM or Ctrl-C; the process then waits for the command to return
 */
public record ProcessContext(
        InputStream in,
        OutputStream out,
        OutputStream err,
        Map<String, String> environment,
        Clock clock,
        boolean terminal,
        boolean outIsTerminal,
        String command,
        Consumer<Runnable> onTerminate) {}
