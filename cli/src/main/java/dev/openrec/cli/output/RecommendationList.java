package dev.openrec.cli.output;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.Text;
import dev.openrec.core.recall.Recent;
import dev.openrec.core.recall.Recommendations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A user's recent state and lists, for people. */
public record RecommendationList(Recommendations lists) {
    private static final int RECENT_SHOWN = 10;
    private static final int WIDEST_COLUMN = 40;

    public List<String> lines() {
        List<String> recent = lists.recent();
        List<String> lines = new ArrayList<>();
        lines.add("User " + Text.quote(lists.userId()) + " as of " + Words.time(lists.asOf()) + ", until "
                + Words.time(lists.expiresAt()));
        lines.add(Words.row(
                "Recent",
                (recent.size() > RECENT_SHOWN ? "..., " : "")
                        + String.join(", ", recent.subList(Math.max(0, recent.size() - RECENT_SHOWN), recent.size()))));
        lines.add(Words.row(
                "Last " + Words.span(Duration.ofSeconds(lists.windowSeconds())),
                lists.counts().entrySet().stream()
                                .map(count -> count.getKey() + " " + Words.number(count.getValue()))
                                .collect(Collectors.joining(", "))
                        + (lists.truncated()
                                ? " (of the newest " + Words.number(Recent.MOST_ACTIONS) + " only)"
                                : "")));
        if (!lists.topCategories().isEmpty()) {
            lines.add(Words.row(
                    "Categories",
                    lists.topCategories().stream()
                            .map(category -> category.name() + " " + Words.number(category.count()))
                            .collect(Collectors.joining(", "))));
        }
        lines.add(Words.row("Build", requireNonNullElse(lists.build(), "none yet; run 'openrec recall build'")));
        lists.scenes()
                .forEach(scene -> lines.addAll(table(scene, lists.in(scene).items())));
        return lines;
    }

    private static List<String> table(String scene, List<Recommendations.Entry> entries) {
        if (entries.isEmpty()) {
            return List.of("", "Scene " + Text.quote(scene) + " has nothing to recommend.");
        }
        int width = entries.stream()
                .mapToInt(entry -> Math.min(WIDEST_COLUMN, entry.item().length()))
                .reduce("Item".length(), Math::max);
        String layout = "%4s  %-" + width + "s  %9s  %s";
        List<String> lines = new ArrayList<>(
                List.of("", "Scene " + Text.quote(scene), layout.formatted("#", "Item", "Score", "Because of")));
        for (int i = 0; i < entries.size(); i++) {
            Recommendations.Entry entry = entries.get(i);
            lines.add(layout.formatted(
                    i + 1,
                    entry.item(),
                    entry.via() == null ? "" : String.format(Locale.ROOT, "%.6f", entry.score()),
                    requireNonNullElse(entry.via(), "(hot)")));
        }
        return lines;
    }
}
