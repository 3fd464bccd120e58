package dev.openrec.integration.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.InputFileBytes;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers the checks that {@code training-set} makes before it starts Spark. */
class TrainingLabelsTest {
    private static final String CLEAN = "user,item,time,label\nu,i,1571062800,1\nv,j,1571149200,0\n";

    private Sandbox sandbox;
    private Path trainingSet;

    @BeforeEach
    void newFolder(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        sandbox.addHistory("event/part", List.of(TestMessages.event("e", "u", "i", "click", 100)));
        trainingSet = folder.resolve("set");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFFUser ID;Item ID;TIME;label\r\nu;i;14.10.2019 14:20:00;1\r\n\r\nv;j;15.10.2019 14:20:00;0\r\n",
                "Labels\n\nuser\titem\ttime\tlabel\nu\ti\t1571062800000\t1\nuser\titem\ttime\tlabel\nv\tj\t1571149200999\t0",
                "user,item,time,label\nu,i,1571062800.75,1\nv,j,1571149200.0,0\n",
                "label,time,item,user,,\n1,2019-10-14T16:20:00+02:00,i,u,,\n0,2019-10-15 14:20:00 UTC,j,v,,\n,,,,,\n"
            })
    void labelsInCommonDialectsReadLikeCleanOnes(String saved) {
        assertThat(run(saved, "--dry-run --json").json())
                .isEqualTo(run(CLEAN, "--dry-run --json").json());
        assertThat(trainingSet).doesNotExist();
    }

    @Test
    void featuresAreSelectedByNameOrPatternInTheOrderGiven() {
        assertThat(features(CLEAN, "")).hasSize(100);
        assertThat(features(CLEAN, "--columns item=")).hasSize(60);
        assertThat(features("u,i,1571062800,s\n", "--columns user=1,item=2,time=3,session=4"))
                .hasSize(140);
        assertThat(features(CLEAN, "--features item_event_count_*d,Event_CTR,user_event_ctr"))
                .containsExactly(
                        "item_event_count_1d",
                        "item_event_count_7d",
                        "item_event_count_30d",
                        "user_event_ctr",
                        "item_event_ctr");
        assertThat(features("user,time\nu,1571062800\n", "--features preferred_categories"))
                .containsExactly("user_preferred_categories");
        run(CLEAN, "--features user_event_cuont").failed(2, "Did you mean user_event_count?");
        run(CLEAN, "--features session_event_count").failed(1, "no column for session");
    }

    @Test
    void anUnreadableLabelFailsTheRunAndIsNamed() {
        run(CLEAN + "w,k,,1\nw,k,01/02/2019,1\nw,k,1571062800,1,extra\nw,k,15", "")
                .failed(
                        1,
                        "4 of 6 labels",
                        "line 4: it has no time",
                        "line 5: \"01/02/2019\"",
                        "line 6: too many cells",
                        "line 7: too few cells");
        run(CLEAN + "user,item,time,label,more\nw,k,1571062800,1,2\n", "").failed(1, "rows above the header on line 4");
        run(CLEAN.substring(CLEAN.indexOf('\n')) + CLEAN, "").failed(1, "rows above the header");
        run("PAR1", "").failed(1, "cannot read standard input");
        run("", "").failed(1, "is empty");
        run("user,item,time\n", "").failed(1, "no rows");
        run("{\"user\":\"u\"}\n", "").failed(1, "no column for time", "keys \"user\"");
        run("user,item,ts\nu,i,1571062800\n", "").failed(1, "Nothing was written", "no column for time", "--columns");
        run("user,item,time,a,A\nu,i,1571062800,1,2\n", "").failed(1, "\"A\" has the name of another column");
        run("user,item,time,User_Event_Count\nu,i,1571062800,1\n", "").failed(1, "User_Event_Count");
        assertThat(trainingSet).doesNotExist();
    }

    @Test
    void theFilesOfAFolderMustHaveOneFormatAndTheSameColumns() throws IOException {
        Path labels = sandbox.folder.resolve("labels");
        InputFileBytes.write(labels.resolve("a"), InputFileBytes.text(CLEAN));
        InputFileBytes.write(labels.resolve("b"), InputFileBytes.compressed("zstd", InputFileBytes.text(CLEAN)));
        String command = "training-set --dry-run --json --to - --labels";

        assertThat(sandbox.run(command, labels).json().path("labels").asInt()).isEqualTo(4);

        InputFileBytes.write(labels.resolve("c"), InputFileBytes.text(CLEAN.replace("label", "other")));
        sandbox.run(command, labels).failed(1, "c has other columns");
        InputFileBytes.write(labels.resolve("c"), InputFileBytes.text("{'user':'u'}"));
        sandbox.run(command, labels).failed(1, "c has another format");
    }

    @Test
    void avroAndJsonLabelsReadLikeCsv() throws IOException {
        String schema =
                "{'type':'record','name':'r','fields':[{'name':'who','type':{'type':'map','values':'string'}},{'name':'item','type':'string'},{'name':'time','type':'long'}]}";
        String[] records = {
            "{'who':{'id':'u'},'item':'i','time':1571062800}", "{'who':{'id':'v'},'item':'j','time':1571149200}"
        };
        JsonNode ofCsv = run(CLEAN, "--dry-run --json").json();

        for (byte[] labels : List.of(
                InputFileBytes.avroFile("deflate", schema, records), InputFileBytes.text(Arrays.toString(records)))) {
            sandbox.input = labels;
            assertThat(sandbox.run("training-set --labels - --dry-run --json --columns user=who.id --to", trainingSet)
                            .json())
                    .isEqualTo(ofCsv);
        }
    }

    @Test
    void aPathThatNoParquetLabelHasIsRefused() throws IOException {
        sandbox.input = InputFileBytes.parquetClicks(sandbox.folder, 1571062800, "u");

        sandbox.run("training-set --dry-run --labels - --columns user=who.name,time=at --to", trainingSet)
                .failed(1, "no label has \"who.name\"");
    }

    @Test
    void theUsersOwnFilesAreNeverReplaced() throws IOException {
        Path own = Files.writeString(Files.createDirectory(trainingSet).resolve("part-000000.parquet"), "mine");
        Path labels = Files.writeString(sandbox.folder.resolve("labels.csv"), CLEAN);

        run(CLEAN, "").failed(1, "is not just a folder that training-set has written");
        run(CLEAN, "--format csv").failed(1, "is a folder");
        sandbox.run("training-set --labels", labels, "--to", labels).failed(2, "would replace the labels");
        sandbox.run("training-set --labels", labels, "--to", sandbox.data.resolve("hive/event/set"))
                .failed(2, "inside history");

        sandbox.run("training-set --labels", labels, "--to", own.resolve("below-a-file"))
                .failed(1, "Cannot write to", "below-a-file");

        sandbox.run("training-set --format csv --labels", trainingSet, "--to", own)
                .failed(2, "among them");
        sandbox.run("training-set --labels", labels, "--to", sandbox.data.resolve("_work/out"))
                .failed(2, "which openrec keeps");

        assertThat(own).hasContent("mine");
        assertThat(labels).hasContent(CLEAN);
    }

    private List<String> features(String labels, String options) {
        List<String> names = new ArrayList<>();
        run(labels, "--dry-run --json " + options).json().path("features").forEach(name -> names.add(name.asText()));
        return names;
    }

    private CommandResult run(String labels, String options) {
        sandbox.input = labels.getBytes(UTF_8);
        return sandbox.run(("training-set --labels - " + options).strip(), "--to", trainingSet);
    }
}
