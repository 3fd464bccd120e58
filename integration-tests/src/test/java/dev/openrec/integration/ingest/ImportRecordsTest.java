package dev.openrec.integration.ingest;

import static dev.openrec.integration.support.InputFileBytes.avroFile;
import static dev.openrec.integration.support.InputFileBytes.parquetClicks;
import static dev.openrec.integration.support.InputFileBytes.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.TestJson;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers JSON, Avro and Parquet. */
class ImportRecordsTest {
    private static final String COLUMNS = "--columns user=who.id,time=at";
    private static final String CLICK = "{'who':{'id':'u'},'item':'i','at':'2019-10-14T14:20:00Z'}";
    private static final String AVRO_CLICK = "{'who':{'id':'u'},'item':'i','at':1571062800000}";
    private static final String SCHEMA = "{'type':'record','name':'Click','fields':["
            + "{'name':'who','type':{'type':'record','name':'Who','fields':[{'name':'id','type':'string'}]}},"
            + "{'name':'item','type':'string'},{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}}]}";

    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void theSameRecordsGiveTheSameMessagesInEveryFormat() throws IOException {
        String pretty = CLICK.replace("{", "{\r\n  ").replace(",", ",\r\n  ").replace("}", "\r\n}");
        List<byte[]> files = new ArrayList<>(List.of(
                text(CLICK + "\n" + CLICK),
                text(CLICK + "\n{'at':'2019-10-14T14:20:00Z','item':'i','note':null,'who':{'id':'u'}}"),
                text(CLICK + "\n" + CLICK.replace("'item'", "'price':NaN,'value':-Infinity,'item'")),
                text("[" + CLICK + "," + CLICK + "]"),
                text("\uFEFF[\n" + pretty + ",\n" + pretty + "\n]\n"),
                text("[" + CLICK + "]\n[" + CLICK + "]\n"),
                text(pretty + "\n" + pretty),
                text(CLICK + CLICK),
                TestJson.quoted(CLICK + "\n" + CLICK).getBytes(StandardCharsets.UTF_16),
                parquetClicks(sandbox.folder, 1571062800, "u", "u")));
        for (String codec : List.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz")) {
            files.add(avroFile(codec, SCHEMA, AVRO_CLICK, AVRO_CLICK));
        }

        assertThat(files.stream()
                        .map(file -> sandbox.importing(file, COLUMNS + " --max-rejected 0 --json")
                                .json()
                                .path("id"))
                        .distinct())
                .hasSize(1);
        assertThat(sandbox.importedValues("eventId")).hasSize(2).doesNotHaveDuplicates();
        assertThat(sandbox.importedValues("time")).containsOnly("1571062800");
    }

    @Test
    void messagesInAnArrayAreOnlyCompacted() throws IOException {
        String message = TestJson.quoted("{'userId':'ü 😀','itemId':'i','time':1571062800,'x':1.50e0}");

        sandbox.importing("[\n" + message.replace(",", ",\n ") + "\n]", "").succeeded();

        assertThat(sandbox.lines("hive")).containsExactly(message);
    }

    @Test
    void columnsForAnotherFileLeaveBareMessagesUnchanged() throws IOException {
        String message = TestJson.quoted("{'userId':'u','itemId':'i','time':1571062800}");

        assertThat(sandbox.importing(message, "--columns user=userId,item=movieId")
                        .succeeded()
                        .err())
                .contains("holds messages");

        assertThat(sandbox.lines("hive")).containsExactly(message);
    }

    @Test
    void aMappingThatDoesNotFitIsExplained() {
        sandbox.importing(text(CLICK), "").failed(1, "no column for user", "\"who\", \"item\", \"at\"");
        sandbox.importing(text(CLICK), "--columns user=who,time=at").failed(1, "is not one value");
        sandbox.importing(text(CLICK), "--columns user=1,item=2,time=3").failed(1, "no positions");
        sandbox.importing(text(CLICK), COLUMNS + ",value=who.rating").failed(1, "no record has \"who.rating\"");
        sandbox.importing(text("{'id':'u'}"), "").failed(1, "--entity");
    }

    @Test
    void aKeyThatFirstAppearsFarDownIsUsedOrNoted() throws IOException {
        String late = CLICK.replace("'item'", "'Session_ID':'s','order':{'total':3},'note':1,'item'");

        String out = sandbox.importing(text((CLICK + "\n").repeat(600) + late), COLUMNS + ",value=order.total")
                .succeeded()
                .out();

        assertThat(out).contains("is left out: \"note\"");
        assertThat(sandbox.importedValues("sessionId")).containsOnlyOnce("s");
        assertThat(sandbox.importedValues("value")).containsOnlyOnce("3");
    }

    @Test
    void onlyANumberInAStringCanHaveADecimalComma() throws IOException {
        String records = Stream.of("'2,5'", "1.234", "'1.234'")
                .map(value -> "{'user':17.0,'item':'i','time':1.5710628E9,'value':" + value + "}\n")
                .collect(Collectors.joining());

        assertThat(sandbox.importing(text(records), "").succeeded().out())
                .contains("line 3: value: \"1.234\" could be");

        assertThat(sandbox.importedValues("value")).containsExactlyInAnyOrder("2.5", "1.234");
        assertThat(sandbox.importedValues("userId")).containsOnly("17");
    }

    @Test
    void anItemsListOfTagsBecomesOneText() throws IOException {
        sandbox.importing(text("{'sku':1,'tags':['a','b']}"), "--entity item --columns id=sku")
                .succeeded();

        assertThat(sandbox.importedValues("tags")).containsExactly("a,b");
    }

    @Test
    void recordsAreComparedWithEarlierImports() {
        sandbox.importing(text(CLICK), COLUMNS).succeeded();

        sandbox.importing(text(CLICK), COLUMNS + " --scene web").failed(1, "--replace");
    }

    @Test
    void aRejectedParquetRowIsKeptAsJson() throws IOException {
        String out = sandbox.importing(parquetClicks(sandbox.folder, 1571062800, "v", "NULL"), COLUMNS)
                .succeeded()
                .out();

        assertThat(out).contains("standard input record 2: user: ");
        assertThat(sandbox.run("rejected --print").out())
                .isEqualTo(TestJson.quoted(CLICK.replace("'u'", "'NULL'") + "\n"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id':1}\n{'id':1,'__deleted':'true'}",
                "{'item_id':1,'__op':'d'}",
                "{'before':{'id':1},'after':null,'op':'d'}",
                "{'schema':{},'payload':{'before':{'id':1},'op':'d'}}",
                "id,__deleted\n1,true"
            })
    void debeziumRecordsNeedAMapping(String records) {
        sandbox.importing(text(records), "--entity item").failed(1, "--mapping", "envelope: debezium");
    }

    @Test
    void aTruncatedFileImportsNothing() throws IOException {
        for (byte[] whole : List.of(
                text("[" + CLICK + "," + CLICK + "]"),
                avroFile("null", SCHEMA, AVRO_CLICK, AVRO_CLICK),
                parquetClicks(sandbox.folder, 1571062800, "u"))) {
            for (int missing : List.of(1, 20)) {
                sandbox.importing(Arrays.copyOf(whole, whole.length - missing), COLUMNS)
                        .failed(1, "Nothing was imported: cannot read standard input");
            }
        }
    }

    @Test
    void hugeLengthsAndDeepNestingAreRefused() throws IOException {
        byte[] gigabyte = {-128, -128, -128, -128, 8};

        sandbox.importing(ArrayUtils.addAll(text("Obj\1\2"), gigabyte), "").failed(1, "claims a length of 1073741824");
        sandbox.importing(ArrayUtils.addAll(ArrayUtils.add(avroFile("null", SCHEMA), (byte) 2), gigabyte), "")
                .failed(1, "claims a length");
        sandbox.importing(text("[{'a':" + "[".repeat(100_000)), "").failed(1, "nested deeper");
        sandbox.importing(text("[{'a':'" + "x".repeat(2 << 20) + "'}]"), "").failed(1, "limit of 1 MiB");
        sandbox.importing(text("{\n'events':[" + "1,".repeat(1 << 20) + "1]}"), "")
                .failed(1, "limit of 1 MiB", "top-level array");
    }
}
