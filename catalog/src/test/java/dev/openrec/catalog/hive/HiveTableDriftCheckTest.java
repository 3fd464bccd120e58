package dev.openrec.catalog.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.catalog.DriftFinding;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HiveTableDriftCheckTest {
    private static final HiveTableDefinition TEXT = FakeHive.textTable(Path.of("event"));
    private static final String PARQUET_TABLE = FakeHive.TEXT_TABLE
            .replace("`json` string)", "`clicks` bigint, \n  `id` string)")
            .replace("LazySimpleSerDe", "ParquetHiveSerDe")
            .replace("TextInputFormat", "MapredParquetInputFormat");

    private final FakeHive hive = new FakeHive();

    @Test
    void aMatchingTableIsCleanEvenIfHiveSpellsOutTheDefaultPort() {
        assertThat(check(TEXT).findings()).isEmpty();
        assertThat(check(TEXT).repairStatement()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "CREATE EXTERNAL TABLE | CREATE VIEW | missing-table",
                "CREATE EXTERNAL TABLE | CREATE TABLE | owns-files",
                "'bucketing_version'='2' | 'external.table.purge'='TRUE' | owns-files",
                "`json` string | `line` string | wrong-columns",
                "`dt` string | `dt` date | wrong-columns",
                "PARTITIONED BY | CLUSTERED BY | unpartitioned",
                "LazySimpleSerDe | JsonSerDe | wrong-format",
                "'bucketing_version'='2' | 'field.delim'=',' | wrong-format",
                "'bucketing_version'='2' | 'skip.header.line.count'='1' | wrong-format",
                ":8020 | :9000 | wrong-location"
            })
    void eachDifferenceInTheDefinitionIsOneFinding(String expected, String found, String kind) {
        hive.definition = FakeHive.TEXT_TABLE.replace(expected, found);

        assertThat(check(TEXT).findings()).extracting(DriftFinding::kind).containsExactly(kind);
    }

    @Test
    void adviceToDropAManagedTableFirstMakesItKeepItsFiles() {
        hive.definition = FakeHive.TEXT_TABLE.replace("EXTERNAL ", "").replace("`json`", "`line`");

        assertThat(check(TEXT).findings().get(0).remedy())
                .containsSubsequence("'EXTERNAL'='TRUE'", "and only then DROP TABLE");
    }

    @Test
    void aMissingTableIsCreated() {
        hive.definition = null;

        assertThat(check(parquet("id string")).repairStatement()).contains("""
                CREATE EXTERNAL TABLE IF NOT EXISTS `db`.`daily` (`id` string)
                PARTITIONED BY (dt STRING)
                STORED AS PARQUET
                LOCATION 'hdfs://nn/history/event'""");
    }

    @Test
    void onlyTheMissingParquetColumnsAreAddedWhateverTheOrder() {
        hive.definition = PARQUET_TABLE;

        assertThat(check(parquet("id string", "buys bigint", "clicks bigint")).repairStatement())
                .contains("ALTER TABLE `db`.`daily` ADD COLUMNS (`buys` bigint) CASCADE");
    }

    @Test
    void aParquetColumnOfAnotherTypeCannotBeRepaired() {
        hive.definition = PARQUET_TABLE;

        assertThatThrownBy(check(parquet("id string", "clicks double"))::repairStatement)
                .hasMessageContainingAll("Cannot use db.daily", "clicks double");
    }

    private HiveTableDriftCheck check(HiveTableDefinition table) {
        return new HiveTableDriftCheck(hive, table);
    }

    private static HiveTableDefinition parquet(String... columns) {
        return new HiveTableDefinition(
                "db", "daily", List.of(columns), HiveTableDefinition.Storage.PARQUET, TEXT.folder(), TEXT.location());
    }
}
