package dev.openrec.cli.recall;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.cli.output.TextFormats;
import dev.openrec.core.message.Strings;
import dev.openrec.recall.model.RecentActions;
import dev.openrec.recall.model.UserRecommendations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A user's recent state and lists, for people. */
public record RecommendationsOutput(UserRecommendations lists) {
    private static final int RECENT_SHOWN = 10;
    private static final int WIDEST_COLUMN = 40;

    public List<String> lines() {
        List<String> recent = lists.recent();
        List<String> lines = new ArrayList<>();
        lines.add("User " + Strings.quote(lists.userId()) + " as of " + TextFormats.time(lists.asOf()) + ", until "
                + TextFormats.time(lists.expiresAt()));
        lines.add(TextFormats.row(
                "Recent",
                (recent.size() > RECENT_SHOWN ? "..., " : "")
                        + String.join(", ", recent.subList(Math.max(0, recent.size() - RECENT_SHOWN), recent.size()))));
        lines.add(TextFormats.row(
                "Last " + TextFormats.span(Duration.ofSeconds(lists.windowSeconds())),
                lists.counts().entrySet().stream()
                                .map(count -> count.getKey() + " " + TextFormats.number(count.getValue()))
                                .collect(Collectors.joining(", "))
                        + (lists.truncated()
                                ? " (of the newest " + TextFormats.number(RecentActions.MAX_ACTIONS) + " only)"
                                : "")));
        if (!lists.topCategories().isEmpty()) {
            lines.add(TextFormats.row(
                    "Categories",
                    lists.topCategories().stream()
                            .map(category -> category.name() + " " + TextFormats.number(category.count()))
                            .collect(Collectors.joining(", "))));
        }
        lines.add(TextFormats.row("Build", requireNonNullElse(lists.build(), "none yet; run 'openrec recall build'")));
        lists.scenes()
                .forEach(
                        scene -> lines.addAll(table(scene, lists.forScene(scene).items())));
        return lines;
    }

    private static List<String> table(String scene, List<UserRecommendations.Entry> entries) {
        if (entries.isEmpty()) {
            return List.of("", "Scene " + Strings.quote(scene) + " has nothing to recommend.");
        }
        int width = entries.stream()
                .mapToInt(entry -> Math.min(WIDEST_COLUMN, entry.item().length()))
                .reduce("Item".length(), Math::max);
        String layout = "%4s  %-" + width + "s  %9s  %s";
        List<String> lines = new ArrayList<>(
                List.of("", "Scene " + Strings.quote(scene), layout.formatted("#", "Item", "Score", "Because of")));
        for (int i = 0; i < entries.size(); i++) {
            UserRecommendations.Entry entry = entries.get(i);
            lines.add(layout.formatted(
                    i + 1,
                    entry.item(),
                    entry.via() == null ? "" : String.format(Locale.ROOT, "%.6f", entry.score()),
                    requireNonNullElse(entry.via(), "(hot)")));
        }
        return lines;
    }
}
