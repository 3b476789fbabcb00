#include "layer.h"

#include <moeflow/sdk/general/call.h>

#define ELEMENTWISE(functor)                                                                       \
    "void at::native::vectorized_elementwise_kernel<4, at::native::" functor                       \
    "<c10::BFloat16>, std::array<char*, 3ul> >(int, at::native::" functor                          \
    "<c10::BFloat16>, std::array<char*, 3ul>)"
#define DEEP_GEMM(shape, type)                                                                     \
    "void deep_gemm::fp8_gemm_kernel<" shape ", 128u, 128u, 128u, 8u, 5u, 128u, 128u, 2u, "        \
    "(deep_gemm::GemmType)" type ">(__nv_bfloat16*, float*, int*, unsigned int, CUtensorMap_st, "  \
    "CUtensorMap_st, CUtensorMap_st, CUtensorMap_st)"
#define RMS_NORM                                                                                   \
    "void vllm::fused_add_rms_norm_kernel<c10::BFloat16, 8>(c10::BFloat16*, c10::BFloat16*, "      \
    "c10::BFloat16 const*, float, int, int)"
#define ATTENTION_TRAITS                                                                           \
    "flash::FlashAttnFwdSm90<flash::CollectiveMainloopFwdSm90<2, cute::tuple<cute::C<1>, "         \
    "cute::C<1>, cute::C<1> >, cute::tuple<cute::C<128>, cute::C<128>, cute::C<192> >, 128, "      \
    "cutlass::bfloat16_t, float, cutlass::arch::Sm90, true, false, false, true> >"

const operation LAYER[] = {
    {"aten::rms_norm", "_C::fused_add_rms_norm", NULL, RMS_NORM, STREAM_COMPUTE, 38},
    {"aten::linear", "aten::mm", "[[4096, 7168], [7168, 2112]]",
     "nvjet_tst_192x192_64x4_2x1_v_bz_coopB_TNN", STREAM_COMPUTE, 190},
    {"aten::scaled_dot_product_attention", "_flash_attn::fwd", NULL,
     "void cutlass::device_kernel<" ATTENTION_TRAITS " >(" ATTENTION_TRAITS "::Params)",
     STREAM_COMPUTE, 610},
    {"aten::linear", "aten::mm", "[[4096, 4096], [4096, 7168]]",
     "nvjet_tst_256x128_64x4_1x2_h_bz_coopA_TNT", STREAM_COMPUTE, 360},
    {"c10d::allreduce_", "record_param_comms", NULL,
     "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)", STREAM_NCCL,
     330},
    {"aten::rms_norm", "_C::fused_add_rms_norm", NULL, RMS_NORM, STREAM_COMPUTE, 38},
    {"vllm::moe_forward", "aten::topk", NULL,
     "void moe::dev::routing::routingMainKernel<moe::dev::routing::KernelParams<float, "
     "__nv_bfloat16, true> >(moe::dev::routing::KernelParams<float, __nv_bfloat16, true>)",
     STREAM_COMPUTE, 24},
    {"vllm::moe_forward", "deep_ep::notify", NULL,
     "void deep_ep::intranode::notify_dispatch<8>(int const*, int*, int const*, int*, int, int, "
     "int, bool const*, int*, int*, int, int, void**, int**, int)",
     STREAM_EXPERT_PARALLEL, 70},
    {"vllm::moe_forward", "deep_ep::dispatch", NULL,
     "void deep_ep::intranode::dispatch<8, 768, 8192>(int4*, float*, int*, long*, float*, int*, "
     "int*, int4 const*, float const*, long const*, float const*, bool const*, int const*, int)",
     STREAM_EXPERT_PARALLEL, 480},
    {"vllm::moe_forward", "deep_gemm::grouped", NULL, DEEP_GEMM("4096u, 7168u", "1"),
     STREAM_COMPUTE, 820},
    {"aten::silu", "aten::mul", "[[32768, 2048], [32768, 2048]]", ELEMENTWISE("MulFunctor"),
     STREAM_COMPUTE, 140},
    {"vllm::moe_forward", "deep_gemm::grouped", NULL, DEEP_GEMM("7168u, 2048u", "1"),
     STREAM_COMPUTE, 430},
    {"vllm::moe_forward", "deep_ep::combine", NULL,
     "void deep_ep::intranode::combine<__nv_bfloat16, 8, 768, 4096>(__nv_bfloat16*, float*, "
     "__nv_bfloat16 const*, float const*, int const*, int const*, int*, int, int, int, void**)",
     STREAM_EXPERT_PARALLEL, 560},
    {"aten::linear", "deep_gemm::dense", NULL, DEEP_GEMM("7168u, 2048u", "0"), STREAM_COMPUTE, 110},
    {"aten::add_", "aten::add", "[[4096, 7168], [4096, 7168]]", ELEMENTWISE("CUDAFunctor_add"),
     STREAM_COMPUTE, 62},
};

const size_t LAYER_OPERATION_COUNT = MF_COUNT_OF(LAYER);
