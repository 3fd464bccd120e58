package dev.openrec.cli.output;

/** The formats of the stream's log, each with its pattern for Log4j's {@code PatternLayout}. */
public enum LogFormat {
    TEXT("%d{ISO8601_PERIOD}{UTC}Z %-5p %c{1}: %enc{%m}{CRLF}%n"),
    JSON("{\"time\":\"%d{ISO8601_PERIOD}{UTC}Z\",\"level\":\"%p\",\"logger\":\"%enc{%c{1}}{JSON}\","
            + "\"message\":\"%enc{%m%ex}{JSON}\"}%n");

    final String pattern;

    LogFormat(String pattern) {
        this.pattern = pattern;
    }
}
