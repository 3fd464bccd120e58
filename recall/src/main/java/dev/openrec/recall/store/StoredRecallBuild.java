package dev.openrec.recall.store;

import dev.openrec.history.files.FileLocation;
import dev.openrec.recall.model.RecallModel;
import dev.openrec.recall.model.ScoredItem;
import dev.openrec.recall.model.SimilarItems;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One run of {@code recall build}, in its folder. */
public record StoredRecallBuild(FileLocation folder, RecallBuildManifest manifest) {
    static final String MANIFEST = "manifest.json";
    static final String NEIGHBOURS = "i2i";
    static final String HOT = "hot.parquet";
    static final String ITEMS = "items.parquet";

    public String id() {
        return manifest.id();
    }

    /** Gives all of one item's at a time. */
    public void forEachItem(Consumer<List<SimilarItems>> items) {
        manifest.rows().forEach((path, rows) -> {
            if (path.startsWith(NEIGHBOURS)) {
                new RecallParquetFile(folder.resolve(path)).readNeighbours(rows, items);
            }
        });
    }

    /** By scene. */
    public Map<String, List<ScoredItem>> hot() {
        return new RecallParquetFile(folder.resolve(HOT))
                .readHot(manifest.rows().getOrDefault(HOT, 0L));
    }

    public void packInto(RecallModel.Packer packer) {
        forEachItem(byScene -> byScene.forEach(packer::add));
        hot().forEach(packer::addHot);
        new RecallParquetFile(folder.resolve(ITEMS))
                .readCategoriesAndTags(manifest.rows().getOrDefault(ITEMS, 0L), packer::addCategoryAndTags);
    }
}
