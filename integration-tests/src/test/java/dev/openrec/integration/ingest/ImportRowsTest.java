package dev.openrec.integration.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportRowsTest {
    private static final String CLEAN = """
            userId,itemId,type,value,time
            007,i1,click,4.5,1571062800
            u2,i 2,buy,1234.25,1571149200
            """;

    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    static Stream<String> savedDifferently() {
        return Stream.of(
                CLEAN,
                CLEAN.replace(',', ';'),
                CLEAN.replace(',', ';').replace('.', ','),
                CLEAN.replace(',', '\t'),
                CLEAN.replace(",", "::"),
                CLEAN.replace(",", " , "),
                "\uFEFF" + CLEAN.replace("\n", "\r\n"),
                CLEAN.replace('\n', '\r').strip(),
                CLEAN.replaceAll("[^,\n]+", "\"$0\""),
                CLEAN.replace("\n", ",,\n\n,,,,\n"),
                "\nsep=,\n\"Clicks; all users\nOctober, 2019\n\n" + CLEAN,
                CLEAN.replace("\nu2", "\n\uFEFFuserId,itemId,type,value,time\nu2"),
                CLEAN.replace("userId,itemId,type", "USER_ID,Item Id,Type"),
                CLEAN.replace("1234.25", "\"$1,234.25\""),
                CLEAN.replace("1571062800", "1571062800000").replace("1571149200", "2019-10-15 14:20:00 UTC"),
                CLEAN.replace("1571062800", "2019-10-14T16:20:00+02:00").replace("1571149200", "15/10/2019 14:20"));
    }

    @ParameterizedTest
    @MethodSource("savedDifferently")
    void aFileInACommonDialectGivesTheSameResultAsACleanOne(String text) throws IOException {
        assertThat(sandbox.importing(text, "--json").json().path("rejected").asInt())
                .isZero();

        assertThat(sandbox.lines("hive").stream().map(line -> line.replaceFirst(",\"eventId\":\"[0-9a-f]{32}-1\"", "")))
                .containsExactly(
                        TestMessages.insert(
                                "event",
                                1571062800000L,
                                "{'userId':'007','itemId':'i1','type':'click','value':'4.5','time':'1571062800','scene':'default'}"),
                        TestMessages.insert(
                                "event",
                                1571149200000L,
                                "{'userId':'u2','itemId':'i 2','type':'buy','value':'1234.25','time':'1571149200','scene':'default'}"));
        assertThat(sandbox.files("hive/event/dt=2019-10-15")).hasSize(1);
    }

    @Test
    void columnsMapByPositionAndConstantsAndRenamesApply() throws IOException {
        String row = "e1;u;i;pv;s;t;\"books;\n\"\"new\"\"\";poetry;12,50;1571062800123\n";

        sandbox.importing(
                        row,
                        "--columns id=1,user=2,item=3,type=4,session=5,trace=6,category=7,subcategory=8,price=9,time=10"
                                + " --types pv=click,fav=collect --scene home --revision 2")
                .succeeded();

        assertThat(sandbox.records("hive"))
                .containsExactly(
                        TestJson.parse(
                                TestMessages.insert(
                                        "event",
                                        1571062800125L,
                                        "{'eventId':'e1','userId':'u','itemId':'i','type':'click','sessionId':'s','traceId':'t','scene':'home','time':'1571062800',"
                                                + "'extFields':{'_openrecItemContext':{'category':'books;\\n\\'new\\'','subcategory':'poetry','price':12.50}}}")));
    }

    @Test
    void userAndItemFilesNeedNoMapping() throws IOException {
        sandbox.importing("user_id,Age,tags,register_time\nu1,30,\"jazz, rock\",2019-10-14\n", "--entity user")
                .succeeded();
        sandbox.importing("ID,title,status,pub_time,expire_time,price\ni1,\"A, B\",1,1571062800,0,5\n", "--entity item")
                .succeeded();

        assertThat(sandbox.records("hive/user/dt=2019-10-14"))
                .containsExactly(TestJson.parse(TestMessages.insert(
                        "user",
                        1571011200000L,
                        "{'id':'u1','age':30,'tags':['jazz','rock'],'registerTime':'1571011200'}")));
        assertThat(sandbox.records("hive/item/dt=2019-10-14"))
                .containsExactly(
                        TestJson.parse(
                                TestMessages.insert(
                                        "item",
                                        1571062800000L,
                                        "{'id':'i1','title':'A, B','status':1,'pubTime':'1571062800','scene':'default','extFields':{'price':5}}")));
    }

    @Test
    void theIdOfARowIsAStoredFormat() throws IOException {
        sandbox.importing("user,item,time\nu,i,1571062800\n", "--type rate --scene home")
                .succeeded();

        assertThat(ids()).containsExactly("fc93d6550ad2933bd4dd3f8aece179e1-1");
    }

    @Test
    void equalRowsAreTwoEventsButOverlappingFilesCountNoEventTwice() throws IOException {
        String header = "user,item,time\n";
        String a = "u,a,1571062800\n";
        String b = "u,b,1571062800\n";
        Path first = Files.writeString(sandbox.folder.resolve("first.csv"), header + a + b + a);
        Path second = Files.writeString(sandbox.folder.resolve("second.csv"), (header + b + a).replace(',', ';'));

        sandbox.run("import", first).succeeded();
        assertThat(ids()).hasSize(3);
        assertThat(sandbox.run("import --json", first).json().path("newFiles").asInt())
                .isZero();
        sandbox.run("import --overlapping", first, second).succeeded();
        assertThat(ids()).hasSize(3);

        sandbox.run("import --type buy --add-anyway", first).succeeded();
        assertThat(ids()).hasSize(6);
    }

    @Test
    void aCorrectedImportWinsByItsRevision() throws IOException {
        String rows = "user,item,type,time\nu,i,pv,1571062800\n";
        sandbox.importing(rows, "--types pv=buy").succeeded();
        sandbox.importing(rows, "--types pv=click --revision 1").succeeded();

        JsonNode features = new FeatureRecount(sandbox.lines("hive"))
                .asOf(Sandbox.NOW)
                .get("user:u")
                .path("features");
        assertThat(features.path("event_count").asInt()).isOne();
        assertThat(features.path("event_click_count").asInt()).isOne();
    }

    @Test
    void eachBadRowIsRejectedAloneAndKeptWithItsLineAndReason() throws IOException {
        String good = "u,i,1,1571062800\n";
        sandbox.input = String.join(
                        good,
                        "user,item,value,time\n",
                        "u,i,1\n",
                        "u,i,1,15\n",
                        "u,i,1,5,1571062800\n",
                        "u,\"i,1,1571062800\n",
                        ",i,1,1571062800\n",
                        "u,i,\"1,234\",1571062800\n",
                        "u,i,1,01/02/2019\n",
                        "é,i,1,1571062800\n",
                        "u," + "i".repeat(1 << 20) + ",1,1571062800\n",
                        "u,\"i")
                .getBytes(ISO_8859_1);

        assertThat(sandbox.run("import - --max-rejected 10 --json")
                        .json()
                        .path("imported")
                        .asInt())
                .isEqualTo(10);

        List<JsonNode> rejected = sandbox.records("rejected");
        assertThat(rejected.stream()
                        .map(r -> r.path("line") + " " + r.path("reason").asText()))
                .containsExactly(
                        "3 too-few-cells",
                        "5 bad-time",
                        "7 too-many-cells",
                        "9 bad-quotes",
                        "11 missing-field",
                        "13 ambiguous-number",
                        "15 ambiguous-date",
                        "17 not-utf8",
                        "19 too-large",
                        "21 bad-quotes");
        assertThat(rejected.get(0))
                .isEqualTo(
                        TestJson.parse(
                                TestJson.quoted(
                                        "{'format':1,'file':'standard input','line':3,'reason':'too-few-cells',"
                                                + "'detail':'too few cells: 3 of 4','entityType':'event','header':'user,item,value,time','record':'u,i,1'}")));
        assertThat(Base64.getDecoder()
                        .decode(rejected.get(7).path("recordBase64").asText()))
                .isEqualTo("é,i,1,1571062800".getBytes(ISO_8859_1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "u;i;1.234;1571062800|--decimal comma|1234",
                "u;i;1.234;1571062800|--decimal point|1.234",
                "u\ti\t1,234\t1571062800|--decimal comma|1.234"
            })
    void anAmbiguousNumberNamesTheOptionThatResolvesIt(String row, String option, String value) throws IOException {
        String columns = "--columns user=1,item=2,value=3,time=4 ";
        sandbox.importing(row, columns).failed(1, "line 1", "could be", "--decimal");

        sandbox.importing(row, columns + option).succeeded();
        assertThat(sandbox.records("hive").get(0).at("/data/value").asText()).isEqualTo(value);
    }

    @Test
    void aMappingThatDoesNotFitSaysWhatTheFileHas() {
        sandbox.importing("userId,movieId,timestamp\n1,2,1571062800\n", "")
                .failed(1, "no column for item", "\"movieId\"", "--columns");
        sandbox.importing(CLEAN, "--columns item=product").failed(1, "no column \"product\"");
        sandbox.importing(CLEAN, "--columns usr=userId").failed(2, "no event field \"usr\"");
        sandbox.importing("user_id," + CLEAN, "").failed(1, "more than one column for user");
        sandbox.importing("a;b,c\n", "--entity user --columns id=1").failed(1, "--separator");
    }

    @Test
    void aDataRowContainingTheWordUserIsNotAHeader() {
        sandbox.importing("uid,nick,role\n1,ann,admin\n2,bob,user\n3,cy,editor\n", "--entity user")
                .failed(1, "no column for id", "Line 1 has \"uid\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Films\nmovieId,name\n", "id,label\n"})
    void positionsWorkWithOrWithoutAHeader(String top) throws IOException {
        sandbox.importing(top + "1,Up\n2,Heat\n", "--entity item --columns id=1,title=2 --max-rejected 0")
                .succeeded();

        assertThat(sandbox.records("hive").stream()
                        .map(item -> item.at("/data/id").asText()))
                .containsExactly("1", "2");
    }

    @Test
    void strayQuotesDoNotSwallowTheRowsBetweenThem() throws IOException {
        String rows = "id\ttitle\n1\t\"Weird Al\n2\tPlain\n3\tPizza 12\"\n4\t\"Two\nlines\"\n";

        assertThat(sandbox.importing(rows, "--entity item").succeeded().out())
                .contains("line 2: a quoted cell", "spans several lines");

        assertThat(sandbox.records("hive").stream()
                        .map(item -> item.at("/data/title").asText()))
                .containsExactly("Plain", "Pizza 12\"", "Two\nlines");
    }

    @ParameterizedTest
    @CsvSource({
        "1570000002000,15700000020",
        "2019-10-21 10:00:00,2019-10-2",
        "2019-10-21T10:00:00+08:00,2019-10-21T10:00:00+0"
    })
    void aLastLineCutInsideItsTimeIsRejected(String whole, String cut) throws IOException {
        sandbox.importing("user,item,time\nu,i," + whole + "\nu,j," + cut, "").succeeded();

        assertThat(sandbox.lines("hive")).hasSize(1);
        assertThat(sandbox.lines("rejected")).singleElement().asString().contains("cut short");
    }

    @ParameterizedTest
    @ValueSource(strings = {"253402300799", "9999-12-31 23:59:59"})
    void anItemMayExpireInTheYear9999(String never) throws IOException {
        sandbox.importing("id,expireTime\ni," + never + "\n", "--entity item").succeeded();

        assertThat(sandbox.records("hive").get(0).at("/data/expireTime").asText())
                .isEqualTo("253402300799");
    }

    @Test
    void repeatedEventIdsAreNotedAndAnIdColumnCanBeLeftOut() throws IOException {
        String rows = "id,user,item,session,time\n1,u,a,s,1571062800\n1,u,b,s,1571062800\n";

        assertThat(sandbox.importing(rows, "--dry-run").succeeded().out()).contains("--columns id= (1 row)");

        sandbox.importing(rows, "--columns id=").succeeded();
        assertThat(ids()).hasSize(2);
    }

    @Test
    void aDecimalCommaFarDownStopsAnImportThatAssumedPoints() {
        String rows = "user,item,value,time\n" + "u,i,1.500,1571062800\n".repeat(600) + "u,i,\"2,50\",1571062800\n";

        sandbox.importing(rows, "").failed(1, "\"1.500\" is ambiguous", "--decimal");
    }

    @Test
    void anotherEncodingWithoutAByteOrderMarkIsNamedAsTheCause() {
        sandbox.input = CLEAN.getBytes(StandardCharsets.UTF_16LE);

        sandbox.run("import -").failed(1, "is not UTF-8 text");
    }

    private Set<String> ids() throws IOException {
        return sandbox.records("hive").stream()
                .map(message -> message.at("/data/eventId").asText())
                .collect(Collectors.toSet());
    }
}
