package dev.openrec.core.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.Digests;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The parsed contents of a catalog file, before any check that openrec can compute its features.
 *
 * @param contentSha256 a hash of the contents that ignores formatting
 * @param topLevelTerms everything in the file except the features; null for the {@linkplain #builtIn built-in catalog}
 */
public record ParsedCatalogFile(
        CatalogStamp stamp,
        String contentSha256,
        List<FeatureDeclaration> declarations,
        @Nullable FlattenedJson topLevelTerms) {
    public static final int MAX_BYTES = 16 << 20;

    private static final String FEATURES = "features";
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** Says why a catalog file cannot be parsed. The caller adds the file's name. */
    public static final class MalformedException extends Exception {
        MalformedException(String cause) {
            super(cause);
        }
    }

    public static ParsedCatalogFile builtIn() {
        return new ParsedCatalogFile(
                CatalogStamp.BUILT_IN,
                BuiltInFeatureDeclarations.CONTENT_SHA256,
                BuiltInFeatureDeclarations.all(),
                null);
    }

    public static ParsedCatalogFile parse(byte[] bytes) throws MalformedException {
        if (!(read(bytes) instanceof ObjectNode root) || !(root.get(FEATURES) instanceof ArrayNode features)) {
            throw new MalformedException("it is not a JSON object with a list of \"features\"");
        }
        JsonNode schema = root.path("schema_version");
        if (schema.asInt(1) != 1) {
            throw new MalformedException("its schema_version is " + schema + ", and openrec reads only 1");
        }
        JsonNode version = root.path("catalog_version");
        if (!version.canConvertToExactIntegral() || !version.canConvertToInt() || version.intValue() < 1) {
            throw new MalformedException("its catalog_version must be a whole number from 1, without quotes");
        }
        List<FeatureDeclaration> declarations = new ArrayList<>();
        for (JsonNode entry : features) {
            if (!entry.path("entity").isTextual() || !entry.path("name").isTextual()) {
                throw new MalformedException(
                        "feature number " + (declarations.size() + 1) + " lacks an \"entity\" or a \"name\"");
            }
            declarations.add(new FeatureDeclaration(entry));
        }
        String content = Digests.sha256Of(FlattenedJson.canonicalJson(root).getBytes(UTF_8));
        root.remove(FEATURES);
        return new ParsedCatalogFile(
                new CatalogStamp(version.intValue(), Digests.sha256Of(bytes)),
                content,
                declarations,
                FlattenedJson.of(root));
    }

    public boolean isBuiltIn() {
        return topLevelTerms == null;
    }

    /** Indexes the declarations by key. If a key is declared twice, the first declaration is kept. */
    public Map<String, FeatureDeclaration> byKey() {
        Map<String, FeatureDeclaration> byKey = new LinkedHashMap<>();
        declarations.forEach(declaration -> byKey.putIfAbsent(declaration.key(), declaration));
        return byKey;
    }

    /** Returns the names of the features that a snapshot of this kind must contain. */
    public List<String> columnsOf(EntityKind kind) {
        return declarations.stream()
                .filter(declaration ->
                        declaration.isComputedHere() && declaration.kind().equals(Optional.of(kind)))
                .map(FeatureDeclaration::name)
                .toList();
    }

    private static JsonNode read(byte[] bytes) throws MalformedException {
        if (bytes.length > MAX_BYTES) {
            throw new MalformedException("it is larger than the limit of 16 MiB");
        }
        try {
            return JSON.readTree(bytes);
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            throw new MalformedException("it is not valid JSON"
                    + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr()) + ": "
                    + e.getOriginalMessage().replaceFirst("(?s)( \\(start marker| \\(of type| \\(for |\n).*", ""));
        } catch (IOException e) {
            throw new MalformedException("it is not UTF-8 text");
        }
    }
}
