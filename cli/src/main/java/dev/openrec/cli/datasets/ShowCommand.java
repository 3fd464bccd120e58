package dev.openrec.cli.datasets;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.EntityKindArgument;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Strings;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.datasets.FeatureNameMatcher;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.serving.redis.CurrentSnapshot;
import dev.openrec.serving.redis.RedisReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "show", description = "Print the features of one user, item, session or custom entity.")
public final class ShowCommand extends BaseCommand {
    @Mixin
    SharedOptionMixins.EntityArguments arguments;

    @Option(
            names = "--features",
            paramLabel = "PATTERN",
            split = ",",
            description = "Only these features, as in event_ctr,'*_7d'.")
    List<String> patterns = new ArrayList<>();

    @Option(names = "--all", description = "Also list the features that are 0.")
    boolean all;

    @Option(names = "--as-stored", description = "Print the values as Redis stores them, and not as of now.")
    boolean asStored;

    @Mixin
    SharedOptionMixins.Redis redis;

    @Mixin
    RebuildGenerationOption generation;

    @Override
    protected void run() throws IOException {
        require(redis.url == null || generation.name == null, "Give either --redis or --generation, not both.");
        EntityRef entity = arguments.toEntity();
        RedisAddress server =
                generation.name == null ? redis.resolve(settings()).orElse(null) : null;
        if (server != null) {
            note("Reading " + server);
            Optional<byte[]> found = RedisReader.findSnapshot(server, entity);
            if (found.isEmpty()) {
                EntityKindArgument.requireInCatalog(entity.kind(), data());
            }
            show(
                    entity,
                    found,
                    server.toString(),
                    stored -> asStored ? stored : CurrentSnapshot.of(stored, entity, server, clock()));
        } else {
            if (generation.name == null) {
                EntityKindArgument.requireInCatalog(entity.kind(), data());
            }
            RebuildGeneration chosen = generation.resolve(data());
            EntityKindArgument.requireInGeneration(entity.kind(), chosen);
            note("Reading " + chosen.folder());
            show(entity, chosen.snapshots().find(entity), "generation " + chosen.id(), stored -> stored);
        }
    }

    private void show(EntityRef entity, Optional<byte[]> found, String source, IOFunction<byte[], byte[]> updateValues)
            throws IOException {
        String what = "snapshot of " + entity.kind() + " " + Strings.quote(entity.id()) + " in " + source;
        byte[] stored = found.orElseThrow(
                () -> new OpenrecException(
                        "There is no " + what + "."
                                + (entity.kind().isBuiltIn() || !entity.id().contains(":")
                                        ? ""
                                        : " An entity of two fields gets one only once an event passes the filter of one of its features.")));
        SnapshotForDisplay snapshot;
        byte[] shown;
        try {
            shown = updateValues.apply(stored);
            snapshot = SnapshotForDisplay.parse(shown);
        } catch (IOException e) {
            throw OpenrecException.because("The " + what + " is damaged", e);
        }
        Set<String> names = snapshot.allFeatures().keySet();
        for (String pattern : patterns) {
            if (!names.isEmpty() && names.stream().noneMatch(name -> FeatureNameMatcher.matches(pattern, name))) {
                throw FeatureNameMatcher.noMatch("--features", pattern, names);
            }
        }
        print(new SnapshotPrinter(
                entity, snapshot, shown, patterns, all ? SnapshotPrinter.Zeros.LISTED : SnapshotPrinter.Zeros.FOLDED));
    }
}
