package dev.openrec.catalog.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class HiveDdlStatementTest {
    private final List<HiveDdlStatement> all = HiveDdlStatement.all();

    @Test
    void theDatabaseAndTablesComeBeforeTheViews() {
        assertThat(all)
                .extracting(HiveDdlStatement::objectName)
                .startsWith("", "user_entity", "item_entity", "event_entity");
        assertThat(all.subList(4, all.size())).isNotEmpty().allMatch(HiveDdlStatement::isView);
    }

    @Test
    void aStatementGetsTheDatabaseAndAnEscapedLocation() {
        assertThat(all.get(1).render("shop", "file:/it's"))
                .contains("`shop`.user_entity")
                .endsWith("LOCATION 'file:/it\\u0027s/user'");
    }

    @Test
    void aNameOrLocationThatHiveWouldMisreadIsRefused() {
        assertThatThrownBy(() -> all.get(1).render("my-shop", "file:/data"))
                .hasMessageContaining("only letters, digits");
        assertThatThrownBy(() -> all.get(1).render("shop", "file:/data[1]")).hasMessageContaining("as a pattern");
    }

    @Test
    void aViewMatchesItsDescriptionWhateverTheSpacingButNotWithAnotherQuery() {
        HiveDdlStatement view =
                new HiveDdlStatement("v", "CREATE VIEW IF NOT EXISTS `openrec`.v AS SELECT a FROM `openrec`.t");

        assertThat(view.isDescribedBy(List.of("Original Query:\tselect a", "\tfrom shop.t", "Expanded Query:"), "shop"))
                .isTrue();
        assertThat(view.isDescribedBy(
                        List.of("Original Query:\tselect a from shop.t limit 1", "Expanded Query:"), "shop"))
                .isFalse();
    }
}
