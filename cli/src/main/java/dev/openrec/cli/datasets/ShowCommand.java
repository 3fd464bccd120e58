package dev.openrec.cli.datasets;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.SharedOptions;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Strings;
import dev.openrec.core.snapshot.SnapshotView;
import dev.openrec.history.generation.Generation;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "show", description = "Print the features of one user, item or session.")
public final class ShowCommand extends BaseCommand {
    @Mixin
    SharedOptions.EntityArguments arguments;

    @Mixin
    SharedOptions.Redis redis;

    @Mixin
    GenerationOption generation;

    @Override
    protected void run() throws IOException {
        require(redis.url == null || generation.name == null, "Give either --redis or --generation, not both.");
        Entity entity = arguments.toEntity();
        RedisAddress server =
                generation.name == null ? redis.resolve(settings()).orElse(null) : null;
        if (server != null) {
            note("Reading " + server);
            show(entity, RedisReader.findSnapshot(server, entity), server.toString());
        } else {
            Generation chosen = generation.resolve(data());
            note("Reading " + chosen.folder());
            show(entity, chosen.find(entity), "generation " + chosen.id());
        }
    }

    private void show(Entity entity, Optional<byte[]> found, String source) throws IOException {
        String what = "snapshot of " + entity.kind() + " " + Strings.quote(entity.id()) + " in " + source;
        byte[] stored = found.orElseThrow(() -> new OpenrecException("There is no " + what + "."));
        SnapshotView snapshot;
        try {
            snapshot = SnapshotView.parse(stored);
        } catch (IOException e) {
            throw OpenrecException.because("The " + what + " is damaged", e);
        }
        print(new SnapshotOutput(entity, snapshot, stored));
    }
}
