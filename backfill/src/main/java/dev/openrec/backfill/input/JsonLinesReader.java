package dev.openrec.backfill.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.JsonText;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.message.Text;
import dev.openrec.stores.files.Line;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One message on each line. They go into history unchanged. */
public final class JsonLinesReader implements RecordReader {
    private final InputFile file;
    private final EntityType typeIfBare;
    private @Nullable Line line;

    public JsonLinesReader(InputFile file, EntityType typeIfBare) {
        this.file = file;
        this.typeIfBare = typeIfBare;
    }

    /** By content, since standard input has no name and history's files have no extension. */
    public static boolean recognises(InputFile file) {
        List<Line> lines =
                file.sample().stream().filter(line -> !line.isBlank()).toList();
        String first = new String(lines.get(0).bytes(), UTF_8).strip();
        lines.get(0).faultAsFirstMessage().ifPresent(fault -> {
            throw new OpenrecException(file.subject() + " " + fault);
        });
        long objects =
                lines.stream().filter(line -> line.firstVisibleByte() == '{').count();
        return first.startsWith("{\"") || objects * 2 >= lines.size();
    }

    @Override
    public @Nullable Line next() {
        do {
            line = file.next();
        } while (line != null && line.isBlank());
        return line;
    }

    @Override
    public Checked check() throws Rejection {
        byte[] bytes = requireNonNull(line).bytes();
        try {
            return new Checked(Message.parseAny(bytes, typeIfBare), bytes, null);
        } catch (Rejection e) {
            if (e.reason() == Rejection.Reason.MISSING_FIELD
                    && typeIfBare == EntityType.EVENT
                    && JsonText.parse(Text.decode(bytes)).has("id")) {
                throw new Rejection(e.reason(), e.detail() + "; for bare users or items, give --entity");
            }
            throw e;
        }
    }

    @Override
    public String describe() {
        return "JSON lines, which go in unchanged";
    }
}
