package dev.openrec.cli.ingest;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.ingest.mapping.MappingPreview;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** The first records of a dry run, each above its messages. */
record MappingPreviewPrinter(List<MappingPreview> previews) implements CommandResultPrinter {
    private static final int MAX_CHARS = 1000;
    private static final int MAX_MESSAGES = 5;

    @Override
    public void describe(ConsoleTextBuilder text) {
        for (MappingPreview preview : previews) {
            text.line(preview.place());
            text.row("Record", StringUtils.abbreviate(preview.record(), MAX_CHARS));
            preview.messages().stream()
                    .limit(MAX_MESSAGES)
                    .forEach(message -> text.row("Message", StringUtils.abbreviate(message, MAX_CHARS)));
            if (preview.messages().size() > MAX_MESSAGES) {
                text.row("", "and " + (preview.messages().size() - MAX_MESSAGES) + " more");
            }
            if (preview.rejection() != null) {
                text.row("Rejected", preview.rejection());
            } else if (preview.messages().isEmpty()) {
                text.row("Filtered", "no message");
            }
            text.line("");
        }
    }

    @Override
    public List<MappingPreview> json() {
        return previews;
    }
}
