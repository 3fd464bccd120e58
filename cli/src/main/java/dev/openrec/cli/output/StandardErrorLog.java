package dev.openrec.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.OutputStreamAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * An SLF4J logger that writes one command's notes to its standard error.
 *
 * <p>The appender is attached in code, because on a Flink cluster the logging configuration is Flink's. If such a
 * cluster uses another backend than Log4j, the notes go wherever that backend sends them.
 */
final class StandardErrorLog implements AutoCloseable {
    private static final AtomicInteger INSTANCES = new AtomicInteger();

    private final Logger logger;
    private final Runnable detach;

    StandardErrorLog(LogFormat format, OutputStream err) {
        // log4j2.properties reads this when Log4j starts, so that the libraries' lines have the same format.
        System.setProperty("openrec.log.pattern", format.pattern);
        // Commands that share a JVM must not share a logger. The formats show only the last part of the name.
        logger = LoggerFactory.getLogger("dev.openrec.command" + INSTANCES.incrementAndGet() + ".openrec");
        boolean isLog4j = logger.getClass().getName().startsWith("org.apache.logging.slf4j.");
        detach = isLog4j ? Log4jBackend.attach(logger.getName(), format, err) : () -> {};
    }

    /** Avoids {@code Logger.atLevel}, which the SLF4J 1.7 of a Flink cluster lacks. */
    void write(Level level, String message) {
        switch (level) {
            case ERROR -> logger.error("{}", message);
            case WARN -> logger.warn("{}", message);
            default -> logger.info("{}", message);
        }
    }

    @Override
    public void close() {
        detach.run();
    }

    /** A class of its own, so that Log4j's classes are loaded only if Log4j is the backend. */
    private static final class Log4jBackend {
        /** Routes the named logger to the stream, and returns the action that undoes this. */
        static Runnable attach(String name, LogFormat format, OutputStream err) {
            PatternLayout layout = PatternLayout.newBuilder()
                    .withPattern(format.pattern)
                    .withCharset(UTF_8)
                    .build();
            Appender appender = OutputStreamAppender.createAppender(layout, null, err, name, false, true);
            appender.start();
            LoggerConfig route = new LoggerConfig(name, org.apache.logging.log4j.Level.INFO, false);
            route.addAppender(appender, null, null);
            LoggerContext context = LoggerContext.getContext(false);
            context.getConfiguration().addLogger(name, route);
            context.updateLoggers();
            return () -> {
                context.getConfiguration().removeLogger(name);
                context.updateLoggers();
                appender.stop();
            };
        }
    }
}
