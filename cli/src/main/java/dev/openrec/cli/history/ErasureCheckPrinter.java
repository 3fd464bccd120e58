package dev.openrec.cli.history;

import static dev.openrec.cli.output.HumanReadableFormats.count;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.retention.removal.ErasureCheck;
import dev.openrec.retention.removal.RemovalRequest;
import java.util.List;

/** What {@code erase --check} has found. */
record ErasureCheckPrinter(RemovalRequest request, ErasureCheck.Report report) implements CommandResultPrinter {
    record Json(boolean complete, long erasedUsers, List<String> pending, List<String> outOfReach) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        String users = count(report.erasedUsers(), "erased user");
        if (!report.pending().isEmpty()) {
            text.line("The erasure is not complete (" + users + ").");
        } else {
            text.line(
                    report.erasedUsers() == 0
                            ? "No user has been erased in this data folder."
                            : "Nothing is left of the " + users
                                    + (request.redis() == null
                                            ? " in the data folder. No Redis is named, so none was checked."
                                            : " where openrec can look."));
        }
        ErasurePrinter.describeWhatIsLeft(request, report.pending(), text);
    }

    @Override
    public Json json() {
        return new Json(
                report.pending().isEmpty(), report.erasedUsers(), report.pending(), ErasurePrinter.outOfReach(request));
    }
}
