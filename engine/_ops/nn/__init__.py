"""Implement the neural-network and image ops.

checks, images                  arguments, dtypes, and the two layouts of a batch of images
taps, separable                 tables of what each output takes along an axis, and the driver that applies them
index_maps                      the driver of pads and nearest neighbours
tiling, correlation             the schedules and drivers of convolution: GEMM on tiles, and the direct depthwise kernel
pooling, unpooling, resampling, padding, patches, convolution, normalisation, embedding
                                structured ops; one meta serves every rank, which it reads from the op's name
sample_norms, attention, dropout
                                the layers of a transformer
activations, losses             composites of elementwise kernels, so they fuse
class_losses                    the losses whose targets are classes
"""
