#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spirv-tools/optimizer.hpp>

extern "C" {
#include "build/compile/khronos.h"
}

namespace {

constexpr int default_version = 450;
constexpr auto rules = EShMessages(EShMsgSpvRules | EShMsgVulkanRules | EShMsgCascadingErrors);

// In the order of kiln_stage.
constexpr EShLanguage languages[KILN_STAGE_COUNT] = {
    EShLangVertex, EShLangTessControl, EShLangTessEvaluation, EShLangGeometry, EShLangTask,
    EShLangMesh,   EShLangFragment,    EShLangCompute,        EShLangRayGen,   EShLangIntersect,
    EShLangAnyHit, EShLangClosestHit,  EShLangMiss,           EShLangCallable};

// glslang keeps its tables of built-in functions until the process ends, since they take as long to
// make as a dozen shaders take to compile.
EShLanguage start(kiln_stage stage) {
    static const bool started = glslang::InitializeProcess();
    (void)started;
    return languages[stage];
}

// Keeps a pointer into `task`.
void configure(glslang::TShader &shader, const kiln_task &task) {
    static const glslang::EShTargetClientVersion clients[] = {
        glslang::EShTargetVulkan_1_0, glslang::EShTargetVulkan_1_1, glslang::EShTargetVulkan_1_2,
        glslang::EShTargetVulkan_1_3};
    static const glslang::EShTargetLanguageVersion targets[] = {
        glslang::EShTargetSpv_1_0, glslang::EShTargetSpv_1_3, glslang::EShTargetSpv_1_5,
        glslang::EShTargetSpv_1_6};
    shader.setStrings(&task.text, 1);
    shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, clients[task.vulkan_minor]);
    shader.setEnvTarget(glslang::EShTargetSpv, targets[task.vulkan_minor]);
    if (*task.entry && strcmp(task.entry, "main") != 0) {
        shader.setEntryPoint(task.entry);
        shader.setSourceEntryPoint("main");
    }
    // This only lets declarations go without a slot. Slots are chosen later, across all variants.
    if (task.auto_bind) {
        shader.setEnvInputVulkanRulesRelaxed();
        shader.setAutoMapBindings(true);
        shader.setAutoMapLocations(true);
    }
}

void replace(kiln_buffer *out, const void *data, size_t size) {
    out->count = 0;
    kiln_put(out, data, size);
}

// The passes of `spirv-opt -O`, but with dead code removed twice where that does it nine times.
void add_passes(spvtools::Optimizer &optimizer, const kiln_task &task) {
    using namespace spvtools;
    constexpr uint32_t largest_split = 100; // members of an array or struct
    const bool vulkan = task.target == KILN_TARGET_VULKAN;
    if (vulkan)
        optimizer.RegisterPass(CreateStripDebugInfoPass());
    Optimizer::PassToken passes[] = {
        // One function, with its variables turned into values.
        CreateWrapOpKillPass(), CreateDeadBranchElimPass(), CreateMergeReturnPass(),
        CreateInlineExhaustivePass(), CreateEliminateDeadFunctionsPass(),
        CreatePrivateToLocalPass(), CreateScalarReplacementPass(largest_split),
        CreateLocalAccessChainConvertPass(), CreateLocalSingleBlockLoadStoreElimPass(),
        CreateLocalSingleStoreElimPass(), CreateSSARewritePass(), CreateAggressiveDCEPass(),
        // Constants folded, which frees the variables that they index.
        CreateCCPPass(), CreateLoopUnrollPass(true), CreateDeadBranchElimPass(),
        CreateSimplificationPass(), CreateScalarReplacementPass(largest_split),
        CreateLocalAccessChainConvertPass(), CreateSSARewritePass(),
        // What repeats or is never read.
        CreateRedundancyEliminationPass(), CreateVectorDCEPass(), CreateDeadInsertElimPass(),
        CreateSimplificationPass(), CreateIfConversionPass(), CreateCopyPropagateArraysPass(),
        CreateReduceLoadSizePass()};
    for (Optimizer::PassToken &pass : passes)
        optimizer.RegisterPass(std::move(pass));
    // Loose uniforms that are never read would otherwise stay, as members of their block. The
    // members that are left keep their offsets.
    if (vulkan && task.auto_bind)
        optimizer.RegisterPass(CreateEliminateDeadMembersPass());
    optimizer.RegisterPass(CreateAggressiveDCEPass()).RegisterPass(CreateBlockMergePass());
}

} // namespace

const char *kiln_khronos_versions(void) {
    static const std::string versions = [] {
        const glslang::Version glslang = glslang::GetVersion();
        return std::to_string(glslang.major) + "." + std::to_string(glslang.minor) + "." +
               std::to_string(glslang.patch) + " " + spvSoftwareVersionDetailsString();
    }();
    return versions.c_str();
}

int kiln_spirv_environment(const kiln_task *task) {
    if (task->compiler) // its arguments may choose any version
        return SPV_ENV_UNIVERSAL_1_6;
    const spv_target_env environments[] = {SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1,
                                           SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3};
    return environments[task->vulkan_minor];
}

bool kiln_glslang_preprocess(const kiln_task *task, kiln_buffer *out, kiln_buffer *log) {
    glslang::TShader shader(start(task->stage));
    configure(shader, *task);
    // This path of glslang's fills statics on first use, out of ThreadSanitizer's sight. It is
    // rare.
    static std::mutex first_use;
    const std::lock_guard<std::mutex> lock(first_use);
    glslang::TShader::ForbidIncluder includer;
    std::string text;
    const bool good = shader.preprocess(GetDefaultResources(), default_version, ENoProfile, false,
                                        false, rules, &text, includer);
    kiln_put_text(log, shader.getInfoLog());
    replace(out, text.data(), text.size());
    return good;
}

bool kiln_glslang_compile(const kiln_task *task, kiln_buffer *out, kiln_buffer *log) {
    glslang::TShader shader(start(task->stage));
    configure(shader, *task);
    bool good = shader.parse(GetDefaultResources(), default_version, false, rules);
    kiln_put_text(log, shader.getInfoLog());
    if (!good)
        return false;
    glslang::TProgram program;
    program.addShader(&shader);
    good = program.link(rules);
    kiln_put_text(log, program.getInfoLog());
    if (!good)
        return false;

    std::vector<uint32_t> words;
    spv::SpvBuildLogger logger;
    glslang::SpvOptions options;
    options.disableOptimizer = true;
    glslang::GlslangToSpv(*program.getIntermediate(shader.getStage()), words, &logger, &options);
    const std::string said = logger.getAllMessages();
    good = said.find("error: ") == std::string::npos &&
           said.find("Missing functionality: ") == std::string::npos;
    if (!good)
        kiln_print(log, "ERROR: %s", said.c_str());
    replace(out, words.data(), words.size() * sizeof(uint32_t));
    return good;
}

bool kiln_glslang_check_es(kiln_stage stage, const char *text, kiln_buffer *log) {
    glslang::TShader shader(start(stage));
    shader.setStrings(&text, 1);
    const bool good = shader.parse(GetDefaultResources(), default_version, false, EShMsgDefault);
    kiln_put_text(log, shader.getInfoLog());
    return good;
}

bool kiln_spirv_optimize(const kiln_task *task, kiln_buffer *module, kiln_buffer *log) {
    spvtools::Optimizer optimizer(static_cast<spv_target_env>(kiln_spirv_environment(task)));
    optimizer.SetMessageConsumer(
        [log](spv_message_level_t level, const char *, const spv_position_t &, const char *text) {
            if (level <= SPV_MSG_ERROR)
                kiln_print(log, "ERROR: %s\n", text);
        });
    add_passes(optimizer, *task);
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    std::vector<uint32_t> words;
    const bool good = optimizer.Run(reinterpret_cast<const uint32_t *>(module->items),
                                    module->count / sizeof(uint32_t), &words, options);
    replace(module, words.data(), words.size() * sizeof(uint32_t));
    return good;
}
