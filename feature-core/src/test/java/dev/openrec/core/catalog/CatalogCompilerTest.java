package dev.openrec.core.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.testkit.TestCatalogBuilder;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogCompilerTest {
    @Test
    void openRecsFileGivesTheBuiltInCatalog() throws Exception {
        ParsedCatalogFile file = ParsedCatalogFile.parse(Files.readAllBytes(TestCatalogBuilder.original()));
        CatalogCompiler definitions = new CatalogCompiler(file);

        assertThat(definitions.findings()).isEmpty();
        assertThat(definitions.warnings()).isEmpty();
        assertThat(definitions.catalog()).isEqualTo(BuiltInFeatures.CATALOG);
        assertThat(ParsedCatalogFile.builtIn().contentSha256()).isEqualTo(file.contentSha256());
        ParsedCatalogFile.builtIn()
                .byKey()
                .forEach((key, ours) -> assertThat(ours.definitionVersion())
                        .as(key)
                        .isEqualTo(file.byKey().get(key).definitionVersion()));
    }

    @Test
    void aBuiltInFeatureCopiedUnderANewNameHasItsFormula() throws Exception {
        Map<String, FeatureDeclaration> declared = ParsedCatalogFile.parse(
                        Files.readAllBytes(TestCatalogBuilder.original()))
                .byKey();
        int copied = 0;
        for (EntityKind kind : EntityKind.BUILT_IN) {
            for (Feature.Numeric feature :
                    BuiltInFeatures.CATALOG.featuresOf(kind).numeric()) {
                FlattenedJson terms = declared.get(kind + "." + feature.name()).definition();
                if (!terms.text(FlattenedJson.OPERATOR).equals("derived")) {
                    assertThat(FormulaParser.of(terms, kind)).as(feature.name()).isEqualTo(feature.formula());
                    copied++;
                }
            }
        }
        assertThat(copied).isEqualTo(3 * 38);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'aggregation':{'operator':'median'}                                    | aggregation.operator is "median"
            'aggregation':{'operator':'derived','expression':'a+b'}                | aggregation.operator is "derived"
            'aggregation':{'operator':'count','window_seconds':'3d'}               | window_seconds is "3d"
            'aggregation':{'operator':'count','window_seconds':0}                  | window_seconds is 0
            'aggregation':{'operator':'count','window_seconds':1.5}                | window_seconds is 1.5
            'aggregation':{'operator':'count','window_seconds':1e30}               | window_seconds is 1000
            'aggregation':{'operator':'count','window':60}                         | aggregation.window is 60
            'window_seconds':60                                                    | window_seconds is 60
            'aggregation':{'operator':'count','filter':{'scene':'home'}}           | aggregation.filter.scene
            'aggregation':{'operator':'count','filter':'click'}                    | aggregation.filter is "click"
            'aggregation':{'operator':'count','filter':{'type':[]}}                | aggregation.filter.type is []
            'aggregation':{'operator':'ratio','numerator_type':'buy'}              | denominator_type is absent
            'aggregation':{'operator':'max'}                                       | source.field is absent
            'aggregation':{'operator':'sum'},'source':{'field':'position'}         | source.field is "position"
            'aggregation':{'operator':'max','window_seconds':60},'source':{'field':'value'} | window_seconds is 60
            'aggregation':{'operator':'mean','denominator':'event_count','window_seconds':60} | aggregation.denominator
            'source':{'group_by':'item_id'}                                        | source.group_by is "item_id"
            'default':-1                                                           | default is -1
            'value_type':'string'                                                  | value_type is "string"
            'entity':'context'                                                     | its entity is "context"
            'group':'Behaviour'                                                    | its group is "Behaviour"
            'materialization':{'online':'true'}                                    | materialization.online
            'name':'a b'                                                           | its name
            """)
    void whatCannotBeComputedIsNamed(String members, String cause) throws Exception {
        assertThat(withFeature("user.x", members).findings()).singleElement().satisfies(finding -> {
            assertThat(finding.kind()).isEqualTo("cannot-compute");
            assertThat(finding.detail()).contains(cause);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            event_count_90d            | 'count','window_seconds':7776000                            | only 30 days
            event_count_721h           | 'count','window_seconds':2595600                            | only 30 days
            event_count_99999999999999999999d | 'count','window_seconds':60                          | only 30 days
            event_count_3d             | 'count','window_seconds':86400                              | as count(events, 3d)
            event_count_3d             | 'count','window_seconds':259200,'filter':{'type':'click'}   | defined as count(click, 3d)
            event_value_sum_2h         | 'mean','window_seconds':7200                                | as sum(value, 2h)
            event_expose_count_10m     | 'count','window_seconds':600                                | as count(expose, 10m)
            event_ctr_3d               | 'ratio','numerator_type':'buy','denominator_type':'expose','window_seconds':259200 | as count(click, 3d) / count(expose, 3d)
            event_buy_price_mean_3d    | 'mean','window_seconds':259200,'filter':{'type':'buy'}      | as mean(price of buy, 3d)
            event_recent_to_long_click_price_ratio | 'count'                                         | from two others
            """)
    void aNameThatRankEngineWouldRefreshWronglyIsRefused(String name, String operator, String cause) throws Exception {
        List<DriftFinding> findings = withFeature("item." + name, "'aggregation':{'operator':" + operator + "}")
                .findings();

        assertThat(findings).singleElement().satisfies(finding -> {
            assertThat(finding.kind()).isEqualTo("wrong-refresh");
            assertThat(finding.detail()).contains(cause);
            assertThat(RankEngineRecomputedFeatures.refreshes(finding.remedy().replaceAll(".* |\\.", "")))
                    .isFalse();
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            event_count_3d       | 'count','window_seconds':259200                           | 0
            event_count_720h     | 'count','window_seconds':2592000.0                        | 0
            event_ctr_3d         | 'ratio','numerator_type':['click'],'denominator_type':'expose','window_seconds':259200 | 0
            event_share_count    | 'count','filter':{'type':'share'}                         | 0
            event_ctr_12h        | 'ratio','numerator_type':'click','denominator_type':'expose','window_seconds':43200 | 1
            event_click_count_3d | 'count','window_seconds':259200,'filter':{'type':'click'} | 1
            """)
    void aWindowThatRankEngineLeavesAloneIsPointedOut(String name, String operator, int notes) throws Exception {
        CatalogCompiler definitions = withFeature("user." + name, "'aggregation':{'operator':" + operator + "}");

        assertThat(definitions.findings()).isEmpty();
        assertThat(definitions.warnings())
                .hasSize(notes)
                .allMatch(note -> note.contains("will not refresh user." + name));
    }

    @Test
    void anItemCanHaveWhatIsBuiltInForUsers() throws Exception {
        CatalogCompiler definitions = withFeature("item.event_price_std", "'aggregation':{'operator':'derived'}");

        assertThat(definitions.findings()).isEmpty();
        assertThat(FormulaFormatter.of(
                        definitions.catalog().featuresOf(EntityKind.ITEM).all().get(40), EntityKind.ITEM))
                .isEqualTo("std(price)");
        assertThat(withFeature(
                                "item.event_price_std",
                                "'aggregation':{'operator':'derived'},'source':{'group_by':'user_id'}")
                        .findings()
                        .get(0)
                        .detail())
                .startsWith("source.group_by");
    }

    @Test
    void anEntryThatIsNotOnlineIsLeftToOthers() throws Exception {
        CatalogCompiler definitions =
                withFeature("user.x", "'aggregation':{'operator':'median'},'materialization':{'online':false}");

        assertThat(definitions.findings()).isEmpty();
        assertThat(definitions.catalog().features()).isEqualTo(BuiltInFeatures.CATALOG.features());
    }

    @Test
    void aPolicyThatOpenrecDoesNotFollowIsRefused() throws Exception {
        TestCatalogBuilder catalog = TestCatalogBuilder.asVersion(19)
                .setInPolicy("identity", "deduplication_key", "event.trace_id")
                .setInPolicy("time", "lateness", "1h")
                .setInPolicy("identity", "trace_id_semantics", "Other words.");

        assertThat(new CatalogCompiler(ParsedCatalogFile.parse(catalog.bytes())).findings())
                .extracting(DriftFinding::subject)
                .containsExactly(
                        "policies.event_behavior_v1.identity.deduplication_key",
                        "policies.event_behavior_v1.time.lateness");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        user.x    | 'group':'statistical'                                            | openrec does not compute user.x
        user.x    | 'aggregation':{'operator':'count','filter':{'type':'Click'}}     | "Click"
        user.x    | 'aggregation':{'operator':'count','filter':{'type':'click,buy'}} | "click,buy"
        user.x_3d | 'aggregation':{'operator':'count','window_seconds':3}            | covers 3s
        user.x_7d | 'aggregation':{'operator':'count','window_seconds':null}         | covers its lifetime
        """)
    void aLikelySlipIsPointedOut(String id, String members, String note) throws Exception {
        CatalogCompiler definitions = withFeature(id, members);

        assertThat(definitions.findings()).isEmpty();
        assertThat(definitions.warnings()).anyMatch(said -> said.contains(note));
    }

    private static CatalogCompiler withFeature(String id, String members) throws Exception {
        return new CatalogCompiler(ParsedCatalogFile.parse(
                TestCatalogBuilder.asVersion(19).add(id, members).bytes()));
    }
}
