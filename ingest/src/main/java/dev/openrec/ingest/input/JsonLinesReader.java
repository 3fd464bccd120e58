package dev.openrec.ingest.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a file with one JSON message per line. The lines go into history unchanged. */
public final class JsonLinesReader implements ImportFileReader {
    private final TextInputFile file;
    private final EntityType typeIfBare;
    private @Nullable TextLine line;

    public JsonLinesReader(TextInputFile file, EntityType typeIfBare) {
        this.file = file;
        this.typeIfBare = typeIfBare;
    }

    /** Detects JSON lines by content, because standard input has no name and history files may have no extension. */
    public static boolean recognises(TextInputFile file) {
        List<TextLine> lines =
                file.sample().stream().filter(line -> !line.isBlank()).toList();
        String first = new String(lines.get(0).bytes(), UTF_8).strip();
        lines.get(0).jsonDocumentProblem().ifPresent(fault -> {
            throw new OpenrecException(file.errorPrefix() + " " + fault);
        });
        long objects =
                lines.stream().filter(line -> line.firstVisibleByte() == '{').count();
        return first.startsWith("{\"") || objects * 2 >= lines.size();
    }

    @Override
    public @Nullable TextLine next() {
        do {
            line = file.next();
        } while (line != null && line.isBlank());
        return line;
    }

    @Override
    public ValidRecord validate() throws RejectionException {
        byte[] bytes = requireNonNull(line).bytes();
        try {
            return new ValidRecord(Message.parseAny(bytes, typeIfBare), bytes, null);
        } catch (RejectionException e) {
            if (e.reason() == RejectionException.Reason.MISSING_FIELD
                    && typeIfBare == EntityType.EVENT
                    && JsonTreeParser.parse(Strings.decode(bytes)).has("id")) {
                throw new RejectionException(
                        e.reason(), e.detail() + "; for bare users or items, give " + OptionNameInMessage.ENTITY);
            }
            throw e;
        }
    }

    @Override
    public String describe() {
        return "JSON lines, which go in unchanged";
    }
}
