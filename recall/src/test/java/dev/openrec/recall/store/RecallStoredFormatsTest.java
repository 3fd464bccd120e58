package dev.openrec.recall.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.recall.model.ItemBasedRecommender;
import dev.openrec.recall.model.ItemExclusionFilter;
import dev.openrec.recall.model.RecallUserEvent;
import dev.openrec.recall.model.RecentActions;
import dev.openrec.recall.model.SimilarAndHotItemLookup;
import dev.openrec.recall.model.UserRecommendationSettings;
import dev.openrec.recall.model.UserRecommendations;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What earlier releases stored must stay readable. */
class RecallStoredFormatsTest {
    @Test
    void recallBuildsAndListsOfFormat1Open() throws IOException {
        FileLocation sample = FileLocation.parse("src/test/samples/recall-1");
        RecallBuildStore builds = new RecallBuildStore(new DataFolder(sample));
        RecallBuildReader build = builds.open(builds.currentId().orElseThrow());
        Map<String, byte[]> entries = new HashMap<>();
        build.packInto(new SimilarAndHotItemLookup.Packer(entries::put));
        SimilarAndHotItemLookup model = new SimilarAndHotItemLookup(entries::get);
        RecentActions recent =
                new RecentActions(List.of(new RecallUserEvent(1_798_761_600, "default", "tent", "click", null)), false);

        assertThat(build.manifest().rules().neighbours()).isEqualTo(50);
        assertThat(VersionedJsonDocuments.read(
                        sample.resolve("list.json").readAll(), UserRecommendations.class, UserRecommendations.FORMAT))
                .isEqualTo(new ItemBasedRecommender(
                                UserRecommendationSettings.DEFAULT,
                                model,
                                new ItemExclusionFilter(name -> false, model),
                                item -> false)
                        .recommend("ann", recent, "000001-20270101T000000Z"));
    }
}
