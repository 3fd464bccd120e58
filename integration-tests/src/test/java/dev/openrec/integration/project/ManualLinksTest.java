package dev.openrec.integration.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.testkit.SharedTestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualLinksTest {
    private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        assertThat(brokenLinks(SharedTestData.projectRoot())).isEmpty();
    }

    @Test
    void theContentsListEveryPage() throws IOException {
        Path docs = SharedTestData.projectRoot().resolve("docs");
        String contents = Files.readString(docs.resolve("README.md"));

        assertThat(pagesIn(docs))
                .filteredOn(page -> !contents.contains("(" + page.getFileName() + ")"))
                .containsExactly(docs.resolve("README.md"));
    }

    /** Returns the broken links of the pages in a folder and in its {@code docs} folder. */
    static List<String> brokenLinks(Path root) throws IOException {
        List<Path> pages = new ArrayList<>(pagesIn(root));
        pages.addAll(pagesIn(root.resolve("docs")));
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (MatchResult link :
                    RELATIVE_LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchorsIn(target).contains(link.group(2)))) {
                    broken.add(page.getFileName() + ": " + link.group());
                }
            }
        }
        return broken;
    }

    private static List<Path> pagesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        }
    }

    private static List<String> anchorsIn(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }
}
