package dev.openrec.ingest.input;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import java.io.InputStream;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Reads a file with one id per line. Surrounding spaces are dropped, unless the id is in CSV-style double quotes. */
public final class IdListFile {
    private static final int MAX_IDS = 1_000_000;

    private static final String SPACES = " \t\u00A0";

    private IdListFile() {}

    /** Returns the ids in file order. Fails if there are none. */
    public static Set<String> read(String name, InputStream standardInput) {
        return TextInputFile.read(name, standardInput, "Nothing was done", IdListFile::idsIn);
    }

    private static Set<String> idsIn(TextInputFile file) {
        Set<String> ids = new LinkedHashSet<>();
        for (TextLine line = file.next(); line != null; line = file.next()) {
            String id = idIn(line, file + " line " + line.number());
            if (!Strings.isBlank(id) && ids.add(id) && ids.size() > MAX_IDS) {
                throw new OpenrecException("Nothing was done: " + file + " has over a million ids. Split it.");
            }
        }
        if (ids.isEmpty()) {
            throw new OpenrecException("Nothing was done: " + file + " has no ids.");
        }
        return ids;
    }

    private static String idIn(TextLine line, String place) {
        String fault;
        try {
            // A spreadsheet ends a row with a separator for each empty cell.
            String text =
                    StringUtils.stripEnd(StringUtils.stripStart(Strings.decode(line.bytes()), SPACES), SPACES + ",;\t");
            boolean quoted = text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
            String inner = quoted ? text.substring(1, text.length() - 1) : text;
            if (line.isTooLarge() || text.contains("\0")) {
                fault = "is not a line of UTF-8 text; save the file as UTF-8";

            } else if (quoted ? inner.replace("\"\"", "").contains("\"") : text.matches("(?s).*[,;\t\"].*")) {
                fault = "has several cells, or a stray quote. Give one id on each line, in double quotes if it has a"
                        + " comma, semicolon, tab or quote";
            } else {
                return inner.replace("\"\"", "\"");
            }
        } catch (RejectionException notText) {
            fault = "is " + notText.detail();
        }
        throw new OpenrecException("Nothing was done: " + place + " " + fault + ".");
    }
}
