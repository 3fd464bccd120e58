package dev.openrec.cli.recall;

import static dev.openrec.cli.output.HumanReadableFormats.breakdown;
import static dev.openrec.cli.output.HumanReadableFormats.commaList;
import static dev.openrec.cli.output.HumanReadableFormats.duration;
import static dev.openrec.cli.output.HumanReadableFormats.isoTime;
import static dev.openrec.cli.output.HumanReadableFormats.last;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.recall.model.RecentActions;
import dev.openrec.recall.model.UserRecommendations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A user's recent actions, and the recommendation list for each scene. */
record RecommendationsPrinter(UserRecommendations lists) implements CommandResultPrinter {
    private static final int RECENT_SHOWN = 10;
    private static final int MAX_ITEM_WIDTH = 40;

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line("User " + Strings.quote(lists.userId()) + " as of " + isoTime(lists.asOf()) + ", until "
                + isoTime(lists.expiresAt()));
        List<String> recent = lists.recent();
        text.row(
                "Recent",
                (recent.size() > RECENT_SHOWN ? "..., " : "") + String.join(", ", last(RECENT_SHOWN, recent)));
        String window = duration(Duration.ofSeconds(lists.windowSeconds()));
        String truncation = lists.truncated() ? " (of the newest " + number(RecentActions.MAX_ACTIONS) + " only)" : "";
        text.row("Last " + window, breakdown(lists.counts()) + truncation);
        if (!lists.topCategories().isEmpty()) {
            text.row("Categories", commaList(lists.topCategories(), top -> top.name() + " " + number(top.count())));
        }
        text.row("Build", requireNonNullElse(lists.build(), "none yet; run 'openrec recall build'"));
        lists.scenes()
                .forEach(scene ->
                        describeScene(text, scene, lists.forScene(scene).items()));
    }

    @Override
    public byte[] json() {
        return VersionedJsonDocuments.write(lists);
    }

    private static void describeScene(ConsoleTextBuilder text, String scene, List<UserRecommendations.Entry> entries) {
        if (entries.isEmpty()) {
            text.paragraph("Scene " + Strings.quote(scene) + " has nothing to recommend.");
            return;
        }
        text.paragraph("Scene " + Strings.quote(scene));
        List<List<String>> rows = new ArrayList<>(List.of(List.of("#", "Item", "Score", "Because of")));
        for (UserRecommendations.Entry entry : entries) {
            String rank = String.valueOf(rows.size());
            String score = entry.via() == null ? "" : String.format(Locale.ROOT, "%.6f", entry.score());
            rows.add(List.of(rank, entry.item(), score, requireNonNullElse(entry.via(), "(hot)")));
        }
        text.table("%4s  %-" + Math.min(MAX_ITEM_WIDTH, ConsoleTextBuilder.widthOf(1, rows)) + "s  %9s  %s", rows);
    }
}
