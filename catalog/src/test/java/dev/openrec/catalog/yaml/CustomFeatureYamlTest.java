package dev.openrec.catalog.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.custom.CustomFeatureCompiler;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.testkit.SharedTestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CustomFeatureYamlTest {
    private static final Path EXAMPLES = SharedTestData.projectRoot().resolve("examples");

    @Test
    void allMistakesAreListedWithTheirLinesAndTheNearestWords() {
        assertThat(mistakesIn("""
                entities:
                  brand: [ext.brand, user, item]
                  shop: [shop]
                features:
                  - {name: a, entity: usr, op: cuont, windw: 7d}
                  - name: b
                    entity: brand
                    op: sum
                    of: prise
                    window: 7 days
                    where: {tpye: click}
                  - {name: c, entity: shop, op: percentile, of: item, k: 3}
                  - {name: event_count, entity: user, op: last, of: item, half_life: 1d}
                  - {name: d, entity: user, op: ratio, of: [event_cuont, preferred_categories]}
                  - {name: e, entity: user, op: ratio, of: [a, a], where: {type: click, type: buy}}
                """))
                .containsExactlyInAnyOrder(
                        "line 2: an entity has one field, or two different fields. Remove a field.",
                        "line 3: there is no field \"shop\". The nearest is ext.shop.",
                        "line 5: there is no entity \"usr\". The nearest is user.",
                        "line 5: there is no operator \"cuont\". The nearest is count.",
                        "line 5: there is no key \"windw\". The nearest is window.",
                        "line 9: there is no field \"prise\". The nearest is price.",
                        "line 10: window is \"7 days\". It must be a number with the unit s, m, h, d or w, from 1 second to 100 years, as in 7d.",
                        "line 11: there is no field \"tpye\". The nearest is type.",
                        "line 12: p is missing. Write it as in p: 90.",
                        "line 12: percentile needs a number, and item is text. Use value, price, time, day, position or ext.NAME.",
                        "line 12: k limits the groups of by, and percentile has no by here. Add by, or remove k.",
                        "line 13: the entity user already has a feature event_count. Choose another name.",
                        "line 13: last takes no half_life. Remove it, or use one of count, sum.",
                        "line 14: there is no user feature \"event_cuont\". The nearest is event_count.",
                        "line 14: preferred_categories lists values, and is not a number. Name two numeric features.",
                        "line 15: the key \"type\" is repeated. Write it once. Where a key takes several values, they go in a list, as in [a, b].");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            op: count, of: price, by: ext.a, k: 3, half_life: 2w, window: [1h, 2d]   | true
            op: first, of: itemId, distinct: true, k: 2, where: {position: [1, 2]}   | true
            op: ratio, of: [event_buy_count, event_count], by: scene, window: 1d     | true
            op: time_since_last, where: {isLogin: true}                              | true
            op: percentile, of: ext.dwell, p: 99.9                                   | true
            op: percentile, of: price, p: 101                                        | false
            op: median, of: price                                                    | false
            op: mean                                                                 | false
            op: mean, of: price, half_life: 1d                                       | false
            op: top, of: item, by: scene                                             | false
            op: top, of: item, k: 1001                                               | false
            op: count, k: 3                                                          | false
            op: count, window: 1M                                                    | false
            op: count, window: 0d                                                    | false
            op: count, window: []                                                    | false
            op: count, window: [1d, 1d]                                              | false
            op: count, where: {type: null}                                           | false
            op: count, where: click                                                  | false
            op: count, by: brand                                                     | false
            op: last, of: item, distinct: often                                       | false
            op: ratio, of: event_count                                               | false
            op: time_since_last, of: item                                            | false
            """)
    void theSchemaAndTheCompilerAgree(String keys, boolean isValid) throws IOException {
        String yaml = "features:\n  - {name: f, entity: user, " + keys + "}\n";

        assertThat(mistakesIn(yaml).isEmpty()).as("%s", mistakesIn(yaml)).isEqualTo(isValid);
        assertThat(schema().validate(yaml, InputFormat.YAML).isEmpty()).isEqualTo(isValid);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {name: r, entity: user, op: ratio, of: [r, event_count]}                         | is not defined above
            {name: r, entity: user, op: ratio, of: [event_count_1d, event_count], window: 1h} | has a window too
            {name: r, entity: user, op: ratio, of: [m, event_count]}, {name: m, entity: user, op: count, by: type} | not grouped by one field
            {name: dt, entity: user, op: count}                                               | already have a column dt
            {name: Clicks, entity: user, op: count}                                           | not a valid name
            clicks                                                                            | not a mapping
            """)
    void aDefinitionThatOnlyTheCompilerCanJudgeIsRefused(String entries, String cause) {
        assertThat(mistakesIn("features: [" + entries + "]"))
                .singleElement()
                .asString()
                .contains(cause);
    }

    @Test
    void theExampleFitsTheSchemaAndPrintsAsAFileWithTheSameHash() throws IOException {
        String example = Files.readString(EXAMPLES.resolve("features.yaml"));
        String awkward = example
                + "  - {name: odd, entity: item, op: count, where: {'ext.a b': ['null', 007, 'x: y', no, \"é\\n\"]}}\n";

        assertThat(schema().validate(example, InputFormat.YAML)).isEmpty();
        assertThat(mistakesIn(awkward)).isEmpty();
        CustomFeatureDefinitions definitions = read(awkward).definitions();
        assertThat(read(String.join("\r\n", CustomFeatureYamlPrinter.linesOf(definitions)))
                        .definitions()
                        .sha256())
                .isEqualTo(definitions.sha256());
        assertThat(definitions.json().at("/features/9/where/ext.a b"))
                .hasToString("[\"null\",\"007\",\"x: y\",\"no\",\"é\\n\"]");
    }

    @Test
    void renamingOrReorderingFeaturesNeedsNoNewStateButAnotherWindowDoes() {
        String first = "{name: a, entity: user, op: max, of: price, window: 1d}";
        String second = "{name: b, entity: user, op: count}";
        String layout = layoutOf(first + "," + second);

        assertThat(layoutOf(second + "," + first.replace("a,", "c,").replace("1d", "24h")))
                .isEqualTo(layout);
        assertThat(layoutOf(first.replace("1d", "2d") + "," + second)).isNotEqualTo(layout);
    }

    @Test
    void aFileThatIsNotUsableYamlIsRefusedWithItsCause() {
        String aliases = "a: &a [x,x,x,x,x,x,x,x,x,x]\n"
                + "bcdefg"
                        .chars()
                        .mapToObj(name ->
                                "%c: &%c [%s]\n".formatted(name, name, ("*" + (char) (name - 1) + ",").repeat(10)))
                        .collect(Collectors.joining());
        Map.of(
                        "features:\n  - {name: a, op: count\n  - {name: b}",
                        "not valid YAML at line 3",
                        "features:\n  - {[name]: a}",
                        "a key is a list or a mapping at line 2",
                        "# nothing",
                        "it is empty",
                        "features: &all [*all]",
                        "nested too deeply",
                        "features: " + "[".repeat(20_000),
                        "nested too deeply",
                        aliases,
                        "too many values",
                        "#".repeat(1_048_577),
                        "larger than the limit of 1 MiB")
                .forEach((yaml, cause) -> assertThatThrownBy(() -> read(yaml))
                        .isInstanceOf(OpenrecException.class)
                        .hasMessageContaining(cause));
    }

    private static String layoutOf(String entries) {
        return new CustomFeatureCompiler(
                        BuiltInFeatures.CATALOG,
                        read("features: [" + entries + "]").definitions())
                .catalog()
                .stateLayout();
    }

    private static List<String> mistakesIn(String yaml) {
        CustomFeatureFile file = read(yaml);
        return file
                .findingsFor(new CustomFeatureCompiler(BuiltInFeatures.CATALOG, file.definitions()).mistakes())
                .stream()
                .map(finding -> finding.subject().replace("f.yaml ", "") + ": " + finding.detail() + ". "
                        + finding.remedy().replaceFirst(" The choices are .*", ""))
                .toList();
    }

    private static CustomFeatureFile read(String yaml) {
        return CustomFeatureYamlReader.read("f.yaml", yaml.getBytes(UTF_8));
    }

    private static JsonSchema schema() throws IOException {
        return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7)
                .getSchema(Files.readString(EXAMPLES.resolve("features.schema.json")));
    }
}
