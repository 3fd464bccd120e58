package dev.openrec.cli;

import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.util.Map;

/**
 * All that a command takes from its process.
 *
 * @param terminal whether standard error is a terminal
 * @param command how the user started openrec, for suggesting the next command
 */
record Surroundings(
        InputStream in,
        OutputStream out,
        OutputStream err,
        Map<String, String> environment,
        Clock clock,
        boolean terminal,
        String command) {}
