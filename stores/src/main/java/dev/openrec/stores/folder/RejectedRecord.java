package dev.openrec.stores.folder;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.message.Text;
import dev.openrec.stores.files.Line;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * One line of a file under {@code rejected/}.
 *
 * @param header the header of a delimited file, if it has one
 * @param record the record as it came; null if it is not UTF-8, when {@code recordBase64} holds it
 */
public record RejectedRecord(
        int format,
        String file,
        long line,
        String reason,
        String detail,
        String entityType,
        @Nullable String header,
        @Nullable String record,
        @Nullable String recordBase64) {

    private static final int FORMAT = 1;

    public static RejectedRecord of(
            String file, Line line, Rejection why, EntityType entityType, @Nullable String header) {
        String text = null;
        String base64 = null;
        try {
            text = Text.decode(line.bytes());
        } catch (Rejection notText) {
            base64 = Base64.getEncoder().encodeToString(line.bytes());
        }
        return new RejectedRecord(
                FORMAT,
                file,
                line.number(),
                why.reason().toString(),
                why.detail(),
                entityType.toString(),
                header,
                text,
                base64);
    }
}
