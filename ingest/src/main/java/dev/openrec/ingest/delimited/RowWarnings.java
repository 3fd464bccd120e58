package dev.openrec.ingest.delimited;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.UserOption;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.DislikeParser;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MessageEnvelope;
import java.util.ArrayList;
import java.util.List;

/** Finds suspicious values in a row that is imported anyway. */
final class RowWarnings {

    private static final String NO_TIME =
            "there is no time to order versions by; import later changes with a higher " + UserOption.REVISION;

    private RowWarnings() {}

    static List<String> about(DelimitedRow row, MessageEnvelope message) {
        List<String> warnings = new ArrayList<>();
        JsonNode data = message.data();
        if (row.values().stream().anyMatch(cell -> cell.indexOf('\n') >= 0)) {
            warnings.add("a quoted cell spans several lines; if it should not, look for a stray quote");
        }

        JsonNode value = data.path("value");
        if (value.isTextual()
                && DecimalText.amount(value.asText()) == null
                && !DislikeParser.isDislike(data.path("type").asText())) {
            warnings.add("value is not a number up to 10^18, and counts as 0");
        }
        JsonNode price = data.path("extFields").findPath("price");
        if (price.isTextual() && DecimalText.amount(price.asText()) == null) {
            warnings.add("price is not a number up to 10^18, and counts as no price");
        }
        if (message.type() == EntityType.ITEM && !data.has("status")) {
            warnings.add("status is missing; rec-server reads that as 0, and does not recommend the item");
        }
        if (message.occurredAt() == 0) {
            warnings.add(NO_TIME);
        }
        return warnings;
    }
}
