package dev.openrec.recall.store;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.ParquetRowFile;
import dev.openrec.recall.model.ItemCategoryAndTags;
import dev.openrec.recall.model.ScoredItem;
import dev.openrec.recall.model.SimilarItems;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** One Parquet file of a build. Each write returns the number of rows, and each read fails unless it finds so many. */
public record RecallParquetFile(FileLocation location) {
    private static final String SCENE = "scene";
    private static final String ITEM = "item";
    private static final String NEIGHBOUR = "neighbour";
    private static final String SCORE = "score";
    private static final String CATEGORY = "category";
    private static final String TAGS = "tags";
    private static final String DAMAGED = "The recall build is damaged; run 'openrec recall build' again.";

    private static final MessageType NEIGHBOURS =
            schema("required binary scene (STRING); required binary neighbour (STRING); required double score;");
    private static final MessageType HOT = schema("required binary scene (STRING); required double score;");
    private static final MessageType ITEMS =
            schema("optional binary category (STRING); repeated binary tags (STRING);");

    /** Each element has all of one item's. */
    public long writeNeighbours(Iterator<List<SimilarItems>> items) throws IOException {
        return write(
                NEIGHBOURS,
                items,
                byScene -> byScene.stream()
                        .flatMap(of -> of.similar().stream()
                                .map(other -> row(NEIGHBOURS, of.item())
                                        .append(SCENE, of.scene())
                                        .append(NEIGHBOUR, other.item())
                                        .append(SCORE, other.score()))));
    }

    long writeHot(Map<String, List<ScoredItem>> byScene) throws IOException {
        return write(
                HOT,
                byScene.entrySet().iterator(),
                scene -> scene.getValue().stream()
                        .map(hot -> row(HOT, hot.item())
                                .append(SCENE, scene.getKey())
                                .append(SCORE, hot.score())));
    }

    long writeCategoriesAndTags(Map<String, ItemCategoryAndTags> byItem) throws IOException {
        return write(ITEMS, byItem.entrySet().iterator(), item -> {
            Group row = row(ITEMS, item.getKey());
            Stream.ofNullable(item.getValue().category()).forEach(category -> row.append(CATEGORY, category));
            item.getValue().tags().forEach(tag -> row.append(TAGS, tag));
            return Stream.of(row);
        });
    }

    /** Gives all of one item's at a time. */
    void readNeighbours(long rows, Consumer<List<SimilarItems>> items) {
        List<SimilarItems> byScene = new ArrayList<>();
        read(rows, row -> {
            String item = row.getString(ITEM, 0);
            String scene = row.getString(SCENE, 0);
            if (!byScene.isEmpty() && !byScene.get(0).item().equals(item)) {
                items.accept(List.copyOf(byScene));
                byScene.clear();
            }
            if (byScene.isEmpty() || !byScene.get(byScene.size() - 1).scene().equals(scene)) {
                byScene.add(new SimilarItems(item, scene, new ArrayList<>()));
            }
            byScene.get(byScene.size() - 1)
                    .similar()
                    .add(new ScoredItem(row.getString(NEIGHBOUR, 0), row.getDouble(SCORE, 0)));
        });
        if (!byScene.isEmpty()) {
            items.accept(byScene);
        }
    }

    Map<String, List<ScoredItem>> readHot(long rows) {
        Map<String, List<ScoredItem>> byScene = new LinkedHashMap<>();
        read(
                rows,
                row -> byScene.computeIfAbsent(row.getString(SCENE, 0), scene -> new ArrayList<>())
                        .add(new ScoredItem(row.getString(ITEM, 0), row.getDouble(SCORE, 0))));
        return byScene;
    }

    void readCategoriesAndTags(long rows, BiConsumer<String, ItemCategoryAndTags> items) {
        read(
                rows,
                row -> items.accept(
                        row.getString(ITEM, 0),
                        new ItemCategoryAndTags(
                                texts(row, CATEGORY).findFirst().orElse(null),
                                texts(row, TAGS).toList())));
    }

    private <T> long write(MessageType schema, Iterator<T> all, Function<T, Stream<Group>> rowsOf) throws IOException {
        long count = 0;
        try (ParquetWriter<Group> writer =
                ParquetRowFile.writer(location, schema).build()) {
            while (all.hasNext()) {
                for (Group row : rowsOf.apply(all.next()).toList()) {
                    writer.write(row);
                    count++;
                }
            }
        }
        return count;
    }

    private void read(long expected, Consumer<Group> rows) {
        AtomicLong found = new AtomicLong();
        try {
            new ParquetRowFile(location, DAMAGED).read(FilterCompat.NOOP, row -> {
                found.incrementAndGet();
                rows.accept(row);
            });
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read " + location, e);
        }
        if (found.get() != expected) {
            throw new OpenrecException(DAMAGED + " " + location + " has " + found + " rows, not " + expected + ".");
        }
    }

    private static Stream<String> texts(Group row, String column) {
        return IntStream.range(0, row.getFieldRepetitionCount(column)).mapToObj(i -> row.getString(column, i));
    }

    private static Group row(MessageType schema, String item) {
        return new SimpleGroup(schema).append(ITEM, item);
    }

    private static MessageType schema(String afterItem) {
        return MessageTypeParser.parseMessageType(
                "message recall { required binary item (STRING); " + afterItem + " }");
    }
}
