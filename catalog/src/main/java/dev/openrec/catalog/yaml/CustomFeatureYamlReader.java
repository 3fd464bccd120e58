package dev.openrec.catalog.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.history.yaml.YamlDocument;
import java.util.regex.Pattern;

/** Reads the YAML of a file of custom features. */
public final class CustomFeatureYamlReader {
    private static final Pattern FILE_NAME = Pattern.compile("(?i)\\.ya?ml$");
    private static final Pattern SECTION = Pattern.compile("(?m)^\\W{0,3}(?<![\"'])(features|entities):");

    private CustomFeatureYamlReader() {}

    /** Whether this is a file of custom features, and not a catalog file. The text is checked too, since a pipe has no extension. */
    public static boolean recognizes(String name, byte[] bytes) {
        return FILE_NAME.matcher(name).find()
                || SECTION.matcher(new String(bytes, UTF_8)).find();
    }

    /** Fails if the file is not YAML. It does not check the definitions. */
    public static CustomFeatureFile read(String name, byte[] bytes) {
        String description = "the custom features in " + name;
        YamlDocument yaml = new YamlDocument(description, bytes);
        if (yaml.json().isMissingNode()) {
            throw new OpenrecException(
                    "Cannot read " + description + ": it is empty. To remove all custom features, write features: [].");
        }
        return new CustomFeatureFile(name, new CustomFeatureDefinitions(yaml.json()), yaml);
    }
}
