package dev.openrec.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.input.TextInputFile;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the output of {@code sha256sum}, in its default format or its BSD-style tagged format. */
final class Sha256SumFile {
    private static final int MAX_FILES = 100_000;
    private static final List<Pattern> LINE_FORMATS = List.of(
            Pattern.compile("(?<escaped>\\\\)?(?<hash>\\p{XDigit}{64})[ \\t][ *]?(?<name>.+)", Pattern.DOTALL),
            Pattern.compile(
                    "(?<escaped>\\\\)?SHA2?-?256 ?\\((?<name>.+)\\) ?= (?<hash>\\p{XDigit}{64})", Pattern.DOTALL));
    private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\nr])");

    /** One listed file. {@code name} is the path as written in the list. */
    record Entry(Path name, String sha256, long line) {}

    private Sha256SumFile() {}

    static List<Entry> read(String name, InputStream standardInput) {
        return TextInputFile.read(name, standardInput, ImportJob.NOTHING_IMPORTED, Sha256SumFile::entriesIn);
    }

    private static List<Entry> entriesIn(TextInputFile file) {
        List<Entry> entries = new ArrayList<>();
        for (TextLine line = file.next(); line != null; line = file.next()) {
            if (!line.isBlank() && line.firstVisibleByte() != '#') {
                entries.add(entryOf(line, file));
            }
            if (entries.size() > MAX_FILES) {
                throw new OpenrecException(ImportJob.NOTHING_IMPORTED + ": " + file + " lists over 100,000 files.");
            }
        }
        if (entries.isEmpty()) {
            throw new OpenrecException(ImportJob.NOTHING_IMPORTED + ": " + file + " lists no file.");
        }
        return entries;
    }

    private static Entry entryOf(TextLine line, TextInputFile file) {
        String text = new String(line.bytes(), UTF_8).strip();
        for (Pattern format : LINE_FORMATS) {
            Matcher parts = format.matcher(text);
            if (parts.matches() && !text.contains("\0")) {
                String name = parts.group("escaped") == null ? parts.group("name") : unescaped(parts.group("name"));
                return new Entry(
                        Path.of(name).normalize(), parts.group("hash").toLowerCase(Locale.ROOT), line.number());
            }
        }
        throw new OpenrecException(ImportJob.NOTHING_IMPORTED + ": " + file + " line " + line.number()
                + " is not 64 hex digits and a file's name in UTF-8, as sha256sum prints them.");
    }

    private static String unescaped(String name) {
        return ESCAPE.matcher(name).replaceAll(escape -> switch (escape.group(1)) {
            case "n" -> "\n";
            case "r" -> "\r";
            default -> "\\\\";
        });
    }
}
