package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Builds a modified copy of OpenRec's catalog file. JSON arguments use single quotes. */
public final class TestCatalogBuilder {
    private final ObjectNode root;

    private TestCatalogBuilder(int version) throws IOException {
        root = (ObjectNode) TestJson.parse(Files.readString(original()));
        root.put("catalog_version", version);
    }

    public static Path original() {
        return SharedTestData.file("upstream/feature.catalog.json");
    }

    public static TestCatalogBuilder asVersion(int version) throws IOException {
        return new TestCatalogBuilder(version);
    }

    /** Copies the entity's {@code event_count} under a new name, and sets the given members in it. */
    public TestCatalogBuilder add(String id, String members) {
        String[] parts = id.split("\\.", 2);
        ObjectNode feature = feature(parts[0] + ".event_count").deepCopy();
        features().add(feature.put("id", id).put("name", parts[1]).put("definition_version", 1));
        feature.setAll((ObjectNode) TestJson.parse(TestJson.quoted("{" + members + "}")));
        return this;
    }

    /** {@code path} is a JSON pointer within the feature. */
    public TestCatalogBuilder set(String id, String path, String json) {
        int last = path.lastIndexOf('/');
        feature(id)
                .withObject(path.substring(0, last))
                .set(path.substring(last + 1), TestJson.parse(TestJson.quoted(json)));
        return this;
    }

    public TestCatalogBuilder setInPolicy(String group, String term, String text) {
        root.withObject("/policies/event_behavior_v1/" + group).put(term, text);
        return this;
    }

    public TestCatalogBuilder remove(String id) {
        features().remove(indexOf(id));
        return this;
    }

    public byte[] bytes() {
        return root.toPrettyString().getBytes(UTF_8);
    }

    public Path writeIn(Path folder) throws IOException {
        return Files.write(Files.createTempFile(folder, "catalog", ".json"), bytes());
    }

    private ObjectNode feature(String id) {
        return (ObjectNode) features().get(indexOf(id));
    }

    private int indexOf(String id) {
        return IntStream.range(0, features().size())
                .filter(i -> features().get(i).path("id").asText().equals(id))
                .findFirst()
                .orElseThrow();
    }

    private ArrayNode features() {
        return root.withArrayProperty("features");
    }
}
